//! Our own diagnostics, written through tracing to a daily file.

use std::sync::Once;

use tracing::level_filters::LevelFilter;
use tracing_appender::rolling::{RollingFileAppender, Rotation};

const DAYS_KEPT: usize = 14;

/// Starts logging if `INCTX_LOG` asks for it. Otherwise the first error does.
pub fn start_if_asked() {
    if std::env::var_os("INCTX_LOG").is_some_and(|level| !level.is_empty()) {
        start();
    }
}

/// Records a failure that nobody is there to see.
pub fn error(error: &dyn std::fmt::Display) {
    start();
    tracing::error!("{}", super::term::printable(&format!("{error:#}")));
}

fn start() {
    static STARTED: Once = Once::new();
    STARTED.call_once(|| {
        let level = match std::env::var("INCTX_LOG") {
            Ok(name) if !name.is_empty() => name.parse().unwrap_or(LevelFilter::DEBUG),
            _ => LevelFilter::ERROR,
        };
        let Ok(folder) = super::dirs::logs() else { return };
        if super::write::create_private_dir(&folder).is_err() {
            return;
        }
        // A blocking writer: the worker thread of the other kind costs 5 ms at exit.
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
