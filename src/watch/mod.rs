//! `inctx watch`: a live view of one session.
//!
//! One thread reads the session ([`feed`]) and another the keys, so a long read never holds up `q`.
//! Both send messages to the main thread, which sleeps until one comes and then draws.
//!
//! `model` and `timeline` hold what is known of the session, and `app`, `navigation` and `picker`
//! hold what the user has chosen. `draw` lays out a frame, whose panels `files` and `lists` fill.

mod app;
mod draw;
mod feed;
mod files;
mod lists;
mod model;
mod navigation;
mod picker;
mod strip;
mod terminal;
#[cfg(test)]
mod tests;
mod timeline;
mod tree;
mod widgets;

use std::io::IsTerminal;
use std::path::PathBuf;
use std::sync::mpsc;

use anyhow::{Context, Result, anyhow};
use ratatui::crossterm::event::{self, Event};

use crate::cost::prices::Prices;
use crate::session::find;
use crate::sys::error::Hint;
use app::{App, KeyOutcome};
use feed::{Feed, FeedUpdate};
use terminal::Screen;

/// What wakes the main thread.
enum Message {
    Input(Event),
    Update(FeedUpdate),
}

/// Shows the session with this id, or else the latest of the project, until the user quits.
pub fn run(id: Option<&str>, folder: PathBuf, prices: Prices) -> Result<()> {
    if !std::io::stdout().is_terminal() {
        return Err(anyhow!("watch draws on a terminal, and stdout is not one"))
            .hint("Use `inctx tail -f` for a stream of events, or `inctx status --json`.");
    }
    let named = id.map(|id| find::one(Some(id), &folder)).transpose()?;
    let (sender, messages) = mpsc::channel();
    let mut app = App::new(&folder);
    let for_updates = sender.clone();
    let feed = Feed::start(named, folder, prices, move |update| {
        let _ = for_updates.send(update.map(Message::Update));
    })?;
    let mut screen = Screen::enter().context("cannot take over the terminal")?;
    std::thread::spawn(move || while sender.send(next_input()).is_ok() {});
    loop {
        screen.draw(|frame| draw::draw(frame, &mut app))?;
        if let Some(request) = app.next_details_request() {
            feed.ask(request);
        }
        // All the messages that have arrived are handled before the next frame.
        for message in [messages.recv()?].into_iter().chain(messages.try_iter()) {
            match message? {
                Message::Update(update) => app.update(update),
                Message::Input(input) => {
                    let Some(key) = input.as_key_press_event() else { continue };
                    match app.press(key) {
                        Some(KeyOutcome::Quit) => return Ok(()),
                        Some(KeyOutcome::Ask(request)) => feed.ask(request),
                        None => {}
                    }
                }
            }
        }
    }
}

/// Waits for a key or a resize.
fn next_input() -> Result<Message> {
    event::read().map(Message::Input).context("cannot read the keyboard")
}
