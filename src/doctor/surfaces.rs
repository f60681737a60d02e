//! Whether the line can show where this person uses the client.

use std::collections::BTreeSet;

use super::check::{Check, CheckMaker};
use crate::client::surface::Surface;
use crate::client::version::ClientVersion;
use crate::session::find;

const SURFACE: CheckMaker = CheckMaker("surface");
const SESSIONS_READ: usize = 20;

/// Whether the plugin's mod can draw the line above the prompt.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Band {
    Drawn,
    NoPlugin,
    OldClient(ClientVersion),
}

impl Band {
    /// A client of unknown version is taken for a recent one.
    pub fn of(has_mod: bool, client: Option<ClientVersion>) -> Self {
        match client {
            _ if !has_mod => Self::NoPlugin,
            Some(client) if !client.runs_mods() => Self::OldClient(client),
            _ => Self::Drawn,
        }
    }
}

/// One result for each surface without a statusline that is in use, or a general one.
pub fn check(band: Band) -> Vec<Check> {
    let sessions = find::all().unwrap_or_default();
    let transcripts = sessions.iter().filter_map(|session| session.transcript.as_deref());
    let mut used: BTreeSet<_> =
        transcripts.take(SESSIONS_READ).filter_map(Surface::of_transcript).collect();
    used.extend(Surface::of_running_client());
    if used.is_empty() && band == Band::NoPlugin {
        let message = "the line shows in a terminal; the desktop app and VS Code need the plugin";
        return vec![SURFACE.info(message)];
    }
    used.into_iter().map(|surface| on_surface(surface, band)).collect()
}

fn on_surface(surface: Surface, band: Band) -> Check {
    let (name, instead) = match surface {
        Surface::Desktop => ("the desktop app", "draws the line above the prompt"),
        Surface::VsCode => ("VS Code", "opens `status` as a pane when you type /inctx"),
    };
    let fault = format!("you use {name}, which cannot show a statusline");
    match band {
        // These surfaces bring a client of their own, whose version we cannot ask.
        Band::Drawn | Band::OldClient(_) => SURFACE.info(format!("{fault}; the plugin {instead}")),
        Band::NoPlugin => {
            SURFACE.warn(fault, format!("Install the inctx plugin, which {instead}."))
        }
    }
}
