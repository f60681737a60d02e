//! `inctx watch`: a live view of one session.
//!
//! One thread reads the session ([`feed`]) and another the keys, so a long read never holds up `q`.
//! Both send messages to the main thread, which sleeps until one comes and then draws.

mod app;
mod board;
mod draw;
mod feed;
mod files;
mod terminal;
#[cfg(test)]
mod tests;
mod timeline;
mod tree;

use std::io::IsTerminal;
use std::path::PathBuf;
use std::sync::mpsc;

use anyhow::{Context, Result, anyhow};
use ratatui::crossterm::event::{self, Event};

use crate::cost::prices::Prices;
use crate::session::find;
use crate::sys::error::Hint;
use app::{Action, App};
use feed::{Feed, News};
use terminal::Screen;

enum Message {
    Input(Event),
    News(News),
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
    let for_news = sender.clone();
    let feed = Feed::start(named, folder, prices, move |news| {
        let _ = for_news.send(news.map(Message::News));
    })?;
    let mut screen = Screen::enter().context("cannot take over the terminal")?;
    std::thread::spawn(move || {
        let next = || event::read().map(Message::Input).context("cannot read the keyboard");
        while sender.send(next()).is_ok() {}
    });
    loop {
        screen.draw(|frame| draw::draw(frame, &mut app))?;
        for message in [messages.recv()?].into_iter().chain(messages.try_iter()) {
            match message? {
                Message::News(news) => app.take(news),
                Message::Input(input) => {
                    match input.as_key_press_event().and_then(|k| app.press(k)) {
                        Some(Action::Quit) => return Ok(()),
                        Some(Action::Ask(request)) => feed.ask(request),
                        None => {}
                    }
                }
            }
        }
    }
}
