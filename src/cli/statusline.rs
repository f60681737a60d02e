//! `inctx statusline`: called by the client at each redraw.

use std::ffi::OsString;

use crate::sys::log;

pub fn run(_args: &[OsString], input: anyhow::Result<Vec<u8>>) {
    if let Err(error) = input {
        log::error(&error);
    }
}
