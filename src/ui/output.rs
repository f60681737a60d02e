//! Standard output and standard error, for commands that must finish though nobody reads them.
//!
//! After `| head` every write fails. If that ended a command, `audit --fix` would stop halfway and a
//! failed check would exit with 0. These writers drop the text instead.

use std::io::{self, ErrorKind, Write};

/// A writer for which a closed pipe is no error. Other errors, such as a full disk, still are.
pub struct Output<W>(W);

/// The type of [`stdout`], for a struct that holds it.
pub type Stdout = Output<anstream::Stdout>;

/// Standard output, with colours only where they are wanted.
pub fn stdout() -> Stdout {
    Output(anstream::stdout())
}

/// Standard error, with colours only where they are wanted.
pub fn stderr() -> Output<anstream::Stderr> {
    Output(anstream::stderr())
}

/// Prints one line about a command's progress. A failure to print it must not stop the work.
pub fn say(line: &str) {
    let _ = writeln!(stdout(), "{}", super::term::printable(line));
}

impl<W: Write> Write for Output<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        ignore_closed_pipe(self.0.write_all(bytes))?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        ignore_closed_pipe(self.0.flush())
    }
}

fn ignore_closed_pipe(result: io::Result<()>) -> io::Result<()> {
    match result {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        other => other,
    }
}
