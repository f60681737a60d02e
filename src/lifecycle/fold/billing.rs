//! Bills, charged to the files that their requests carried.

use crate::lifecycle::{Bill, File, State};

/// More than a turn has, short of hundreds of loads.
const MAX_TURN_BILLS: usize = 16;

impl State {
    pub(in crate::lifecycle) fn pay(&mut self, bill: &Bill) {
        if self.billed_through >= Some(bill.last_offset) {
            return;
        }
        self.billed_through = Some(bill.last_offset);
        self.bills += 1;
        self.requests = self.requests.saturating_add(bill.requests);
        self.model = Some(bill.model.clone());
        (self.just_compacted, self.launch_is_settled) = (false, true);
        let number = self.bills;
        for charge in &bill.files {
            let file = self.file_mut(&charge.path, None);
            file.usage.add(bill, charge);
            mark_paid(file, number);
        }
        if !self.client_lists_launch_files() {
            if self.turn_bills.len() == MAX_TURN_BILLS {
                self.turn_bills.remove(0);
            }
            self.turn_bills.push(Bill { files: Vec::new(), ..bill.clone() });
            self.charge_late_launch_files();
        }
    }

    /// On older clients only a hook reports a launch file, and it can trail the first requests.
    pub(super) fn charge_late_launch_files(&mut self) {
        let first = self.bills + 1 - self.turn_bills.len() as u64;
        for (bill, number) in self.turn_bills.iter().zip(first..) {
            let is_late = |file: &&mut File| file.last_bill < number && file.copies.is_empty();
            for file in self.files.iter_mut().filter(is_late).filter(|f| f.provisional.is_some()) {
                if let Some(charge) = bill.charge(&file.path, file.billable()) {
                    file.usage.add(bill, &charge);
                    mark_paid(file, number);
                }
            }
        }
    }
}

fn mark_paid(file: &mut File, bill: u64) {
    file.last_bill = bill;
    let provisional = file.provisional.as_mut().map(|own| &mut own.copy);
    file.copies.iter_mut().chain(provisional).for_each(|copy| copy.is_cached = true);
}
