//! A command and all that it starts, which can be ended together.

use std::io;
use std::process::{Child, Command, Stdio};

/// A process group, led by a shell that kills it unless it is sent a line first. The client can
/// kill us at any moment; our end of the pipe then closes, and no hung command is left behind.
#[cfg(unix)]
pub struct Family {
    keeper: Child,
}

#[cfg(unix)]
impl Family {
    pub fn spawn(command: &mut Command) -> io::Result<(Self, Child)> {
        use std::os::unix::process::CommandExt;
        let mut keeper = Command::new("/bin/sh");
        keeper.args(["-c", "read -r _ || kill -s KILL 0"]).env_clear().process_group(0);
        let keeper =
            keeper.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
        let child = command.process_group(keeper.id() as i32).spawn()?;
        Ok((Self { keeper }, child))
    }

    /// Lets whatever still runs go on.
    pub fn release(mut self) {
        if let Some(pipe) = &mut self.keeper.stdin {
            let _ = io::Write::write_all(pipe, b"\n");
        }
        let _ = self.keeper.wait();
    }

    pub fn end(mut self) {
        // SAFETY: no memory is involved, and the id is ours until the keeper is waited for.
        unsafe { libc::killpg(self.keeper.id() as libc::pid_t, libc::SIGKILL) };
        let _ = self.keeper.wait();
    }
}

#[cfg(not(unix))]
pub struct Family {
    id: u32,
    /// An open handle keeps the id from passing to another process.
    _handle: std::os::windows::io::OwnedHandle,
}

#[cfg(not(unix))]
impl Family {
    pub fn spawn(command: &mut Command) -> io::Result<(Self, Child)> {
        use std::os::windows::io::AsHandle;
        let child = command.spawn()?;
        Ok((Self { id: child.id(), _handle: child.as_handle().try_clone_to_owned()? }, child))
    }

    pub fn release(self) {}

    pub fn end(self) {
        let mut kill = Command::new("taskkill");
        kill.args(["/T", "/F", "/PID", &self.id.to_string()]);
        let _ = kill.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).status();
    }
}
