//! Takes over the terminal, and gives it back however the process ends.

use std::io::{self, BufWriter, Stdout};
use std::mem::ManuallyDrop;

use ratatui::backend::CrosstermBackend;
use ratatui::crossterm::{cursor, execute, terminal};
use ratatui::{Frame, Terminal};

use crate::ui::term;

/// Rust's own exit code after a panic.
const PANICKED: i32 = 101;

/// The terminal while `watch` has it. Ratatui's own `Drop` panics when the terminal has closed, so
/// it is never run, and ours gives the terminal back.
pub struct Screen(ManuallyDrop<Terminal<CrosstermBackend<BufWriter<Stdout>>>>);

impl Screen {
    /// Switches to raw mode and the alternate screen.
    pub fn enter() -> io::Result<Self> {
        restore_on_panic();
        restore_on_signals()?;
        // Crossterm would spin on a closed terminal that sent no SIGHUP.
        term::on_hangup(|| std::process::exit(0));
        let backend = CrosstermBackend::new(BufWriter::with_capacity(64 << 10, io::stdout()));
        let screen = Self(ManuallyDrop::new(Terminal::new(backend)?));
        let mut stdout = io::stdout().lock();
        terminal::enable_raw_mode()?;
        execute!(
            stdout,
            terminal::EnterAlternateScreen,
            terminal::Clear(terminal::ClearType::All)
        )?;
        Ok(screen)
    }

    /// Draws one frame.
    pub fn draw(&mut self, draw: impl FnOnce(&mut Frame)) -> io::Result<()> {
        // The lock is held, so that a signal cannot give the terminal back in the middle of a frame.
        let _stdout = io::stdout().lock();
        self.0.draw(draw).map(drop)
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        drop(restore());
    }
}

/// Gives the terminal back. Nothing more is drawn while the caller holds the returned lock.
fn restore() -> io::StdoutLock<'static> {
    let mut stdout = io::stdout().lock();
    let _ = terminal::disable_raw_mode();
    let _ = execute!(stdout, terminal::LeaveAlternateScreen, cursor::Show);
    stdout
}

/// A release build aborts on a panic, and drops nothing, so a panic hook has to do the work.
fn restore_on_panic() {
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        let _stdout = restore();
        report(panic);
        std::process::exit(PANICKED);
    }));
}

#[cfg(unix)]
fn restore_on_signals() -> io::Result<()> {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    let mut signals = signal_hook::iterator::Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM])?;
    std::thread::spawn(move || {
        for signal in &mut signals {
            let _stdout = restore();
            let _ = signal_hook::low_level::emulate_default_handler(signal);
        }
    });
    Ok(())
}

/// In raw mode Ctrl-C is a key, and Windows has no other signal that leaves a console behind.
#[cfg(not(unix))]
fn restore_on_signals() -> io::Result<()> {
    Ok(())
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    /// The hook ends its process, so the test runs itself again to be that process.
    #[test]
    fn a_panic_on_any_thread_gives_the_terminal_back() {
        if std::env::var_os("INCTX_TEST_PANIC").is_some() {
            restore_on_panic();
            let _ = std::thread::spawn(|| panic!("on purpose")).join();
            return;
        }
        let mut again = std::process::Command::new(std::env::current_exe().unwrap());
        again.args(["--nocapture", "a_panic_on_any_thread"]).env("INCTX_TEST_PANIC", "1");
        let output = again.output().unwrap();
        assert_eq!(output.status.code(), Some(PANICKED));
        assert!(output.stdout.ends_with(b"\x1b[?1049l\x1b[?25h"));
        assert!(String::from_utf8_lossy(&output.stderr).contains("on purpose"));
    }
}
