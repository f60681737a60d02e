//! A command and all that it starts, which can be ended together.

use std::io;
use std::process::{Child, Command, Stdio};

/// The processes of one command. They are killed when this is dropped, unless it was released.
///
/// The group is led by a shell that kills it unless it is sent a line first. The client or a Ctrl-C
/// can end us at any moment; our end of the pipe then closes, and no hung command is left behind.
#[cfg(unix)]
pub struct ProcessGroup {
    leader: Child,
    is_released: bool,
}

#[cfg(unix)]
impl ProcessGroup {
    /// Starts the command in a new group.
    pub fn spawn(command: &mut Command) -> io::Result<(Self, Child)> {
        use rustix::process::{Pid, setpgid};
        use std::os::unix::process::CommandExt;
        let leader = Command::new("/bin/sh")
            .args(["-c", "read -r _ || kill -s KILL 0"])
            .env_clear()
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()?;
        // Under qemu a spawn returns before the leader has made its group, so we make it too. The
        // call fails if the leader has got there first.
        let id = Pid::from_child(&leader);
        let _ = setpgid(Some(id), Some(id));
        let group = Self { leader, is_released: false };
        let child = command.process_group(group.leader.id() as i32).spawn()?;
        Ok((group, child))
    }

    /// Lets whatever still runs go on.
    pub fn release(mut self) {
        self.is_released = true;
        if let Some(pipe) = &mut self.leader.stdin {
            let _ = io::Write::write_all(pipe, b"\n");
        }
    }
}

#[cfg(unix)]
impl Drop for ProcessGroup {
    fn drop(&mut self) {
        if !self.is_released {
            use rustix::process::{Pid, Signal, kill_process_group};
            // The id stays ours until the leader is waited for.
            let _ = kill_process_group(Pid::from_child(&self.leader), Signal::KILL);
        }
        let _ = self.leader.wait();
    }
}

/// The processes of one command. They are killed when this is dropped, unless it was released.
#[cfg(not(unix))]
pub struct ProcessGroup {
    id: u32,
    /// An open handle keeps the id from passing to another process.
    _handle: std::os::windows::io::OwnedHandle,
    is_released: bool,
}

#[cfg(not(unix))]
impl ProcessGroup {
    /// Starts the command, whose tree of processes stands for a group.
    pub fn spawn(command: &mut Command) -> io::Result<(Self, Child)> {
        use std::os::windows::io::AsHandle;
        let child = command.spawn()?;
        let handle = child.as_handle().try_clone_to_owned()?;
        Ok((Self { id: child.id(), _handle: handle, is_released: false }, child))
    }

    /// Lets whatever still runs go on.
    pub fn release(mut self) {
        self.is_released = true;
    }
}

#[cfg(not(unix))]
impl Drop for ProcessGroup {
    fn drop(&mut self) {
        if !self.is_released {
            let mut kill = Command::new("taskkill");
            kill.args(["/T", "/F", "/PID", &self.id.to_string()]);
            let _ = kill.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).status();
        }
    }
}
