//! Our own diagnostics, written through tracing to a daily file.

use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::sync::Once;

use jiff::Timestamp;
use tracing::level_filters::LevelFilter;
use tracing_appender::rolling::{RollingFileAppender, Rotation};

const DAYS_KEPT: usize = 14;
/// A lasting fault is logged at every redraw, and must not fill the disk.
const MAX_BYTES_A_DAY: u64 = 8 * super::read::MIB;
const MAX_MESSAGE_CHARS: usize = 2000;

/// Starts logging if `INCTX_LOG` asks for it. Otherwise the first error does.
pub fn start_if_asked() {
    if std::env::var_os("INCTX_LOG").is_some_and(|level| !level.is_empty()) {
        start();
    }
}

/// Records a failure that nobody is there to see.
pub fn error(error: &dyn std::fmt::Display) {
    start();
    tracing::error!("{}", super::escape::printable(&abridge(format!("{error:#}"))));
}

/// Shortens a long message in the middle, since the cause comes last.
fn abridge(mut message: String) -> String {
    let starts = || message.char_indices().map(|(at, _)| at);
    let half = MAX_MESSAGE_CHARS / 2;
    if let Some((from, to)) = starts().nth(half).zip(starts().nth_back(half))
        && from < to
    {
        message.replace_range(from..to, "…");
    }
    message
}

/// One error, and the log file that holds it.
pub struct Logged {
    pub time: Timestamp,
    pub message: String,
    pub file: PathBuf,
}

/// The errors in the log, oldest first.
pub fn errors_since(since: Timestamp) -> Vec<Logged> {
    let listing = super::dirs::logs().ok().and_then(|folder| folder.read_dir().ok());
    let mut errors = Vec::new();
    for path in listing.into_iter().flatten().flatten().map(|entry| entry.path()) {
        let Ok((file, _)) = super::read::open_regular(&path) else { continue };
        for line in BufReader::new(file).split(b'\n').map_while(Result::ok) {
            if let Some((time, message)) = String::from_utf8_lossy(&line).split_once(" ERROR ")
                && let Some(time) = time.parse().ok().filter(|time| *time >= since)
            {
                errors.push(Logged { time, message: message.to_owned(), file: path.clone() });
            }
        }
    }
    errors.sort_by_key(|error| error.time);
    errors
}

fn start() {
    static STARTED: Once = Once::new();
    STARTED.call_once(|| {
        let level = match std::env::var("INCTX_LOG") {
            Ok(name) if !name.is_empty() => name.parse().unwrap_or(LevelFilter::DEBUG),
            _ => LevelFilter::ERROR,
        };
        let Ok(folder) = super::dirs::logs() else { return };
        // The appender names its file by the system's clock, in UTC.
        let today = folder.join(Timestamp::now().strftime("inctx.%F.log").to_string());
        let is_full = today.metadata().is_ok_and(|log| log.len() > MAX_BYTES_A_DAY);
        if is_full || super::write::create_private_dir(&folder).is_err() {
            return;
        }
        // The writer blocks, because the worker thread of the other kind costs 5 ms at exit.
        let file = RollingFileAppender::builder()
            .rotation(Rotation::DAILY)
            .filename_prefix("inctx")
            .filename_suffix("log")
            .max_log_files(DAYS_KEPT)
            .build(folder);
        if let Ok(file) = file {
            let subscriber = tracing_subscriber::fmt()
                .with_max_level(level)
                .with_target(false)
                .log_internal_errors(false)
                .with_writer(file);
            let _ = tracing::subscriber::set_global_default(subscriber.finish());
        }
    });
}
