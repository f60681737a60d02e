//! `stopwatch PROGRAM [ARG…]` runs a program as the client does, with pipes for its input and
//! output. It prints a line of figures, and then that output: microseconds on the wall and on the
//! processor, peak kilobytes and the exit code.
//!
//! Python would add its own time to a run of one millisecond, and its own size to the peak.

use std::io::{self, Read, Write};
use std::process::{Command, Stdio};
use std::time::Instant;

const RUSAGE_CHILDREN: i32 = -1;

unsafe extern "C" {
    fn getrusage(who: i32, usage: &mut [i64; 18]) -> i32;
}

fn main() -> io::Result<()> {
    let args: Vec<_> = std::env::args_os().skip(1).collect();
    let (input, mut feed) = io::pipe()?;
    io::copy(&mut io::stdin(), &mut feed)?;
    drop(feed);
    let mut command = Command::new(&args[0]);
    command.args(&args[1..]).stdin(input).stdout(Stdio::piped());
    let mut output = Vec::with_capacity(1 << 16);

    let started = Instant::now();
    let mut child = command.spawn()?;
    child.stdout.take().expect("it is piped").read_to_end(&mut output)?;
    let status = child.wait()?;
    let elapsed = started.elapsed();

    let mut usage = [0; 18];
    // SAFETY: `usage` has the size and alignment of 64-bit Linux's `struct rusage`.
    unsafe { getrusage(RUSAGE_CHILDREN, &mut usage) };
    let [user_s, user_us, system_s, system_us, peak, ..] = usage;
    let processor = (user_s + system_s) * 1_000_000 + user_us + system_us;
    println!("{} {processor} {peak} {}", elapsed.as_micros(), status.code().unwrap_or(-1));
    io::stdout().write_all(&output)
}
