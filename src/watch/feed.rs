//! Reads the session on a thread of its own, each time that its files change.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use anyhow::Result;
use jiff::tz::TimeZone;

use super::board::{Board, Choice};
use crate::client::transcript;
use crate::cost::prices::Prices;
use crate::ledger;
use crate::session::find::{self, Target};
use crate::session::follow::{self, Changes, Follower};
use crate::session::{Recording, Survey};
use crate::sys::stamp::Stamp;

/// After a read the feed rests this many times as long, so a huge session cannot take up a core.
const REST_FACTOR: u32 = 4;
const LONGEST_REST: Duration = Duration::from_secs(1);

pub enum Request {
    /// Some ledger or transcript was written.
    Look,
    ListSessions,
    Show(Target),
    /// Go back to showing whichever session of the project started last.
    FollowLatest,
}

pub enum News {
    /// The project has no session yet.
    Waiting,
    Board(Box<Board>),
    Sessions(Vec<Choice>),
}

pub struct Feed(Sender<Request>);

impl Feed {
    /// `tell` gets all news, and the error that ends the feed.
    pub fn start(
        named: Option<Target>,
        folder: PathBuf,
        prices: Prices,
        tell: impl Fn(Result<News>) + Send + 'static,
    ) -> Result<Self> {
        let (sender, requests) = mpsc::channel();
        let wake = sender.clone();
        let folder = named.as_ref().and_then(Target::project).unwrap_or(folder);
        let mut reader = Reader {
            changes: Changes::new(move || drop(wake.send(Request::Look)))?,
            follower: Follower::new(&folder, named.is_some())?,
            folder,
            prices,
            zone: TimeZone::system(),
            target: named,
            transcript: None,
            shown: None,
        };
        std::thread::spawn(move || {
            if let Err(error) = reader.serve(&requests, &|news| tell(Ok(news))) {
                tell(Err(error));
            }
        });
        Ok(Self(sender))
    }

    pub fn ask(&self, request: Request) {
        let _ = self.0.send(request);
    }
}

struct Reader {
    changes: Changes,
    follower: Follower,
    folder: PathBuf,
    prices: Prices,
    zone: TimeZone,
    target: Option<Target>,
    transcript: Option<PathBuf>,
    /// The stamps of the session's files before the last read.
    shown: Option<Vec<Stamp>>,
}

impl Reader {
    fn serve(&mut self, requests: &Receiver<Request>, tell: &dyn Fn(News)) -> Result<()> {
        loop {
            let started = Instant::now();
            self.look(tell)?;
            let rest = (started.elapsed() * REST_FACTOR).clamp(follow::SETTLE, LONGEST_REST);
            let first = requests.recv()?;
            if matches!(first, Request::Look) {
                std::thread::sleep(rest.saturating_sub(started.elapsed()).max(follow::SETTLE));
            }
            for request in [first].into_iter().chain(requests.try_iter()) {
                match request {
                    Request::Look => {}
                    Request::ListSessions => tell(News::Sessions(self.sessions()?)),
                    Request::Show(target) => self.choose(Some(target))?,
                    Request::FollowLatest => self.choose(None)?,
                }
            }
        }
    }

    fn sessions(&self) -> Result<Vec<Choice>> {
        let sessions = find::of_project(&self.folder)?.into_iter();
        Ok(sessions.map(|target| Choice::new(target, &self.zone)).collect())
    }

    fn choose(&mut self, target: Option<Target>) -> Result<()> {
        self.follower = Follower::new(&self.folder, target.is_some())?;
        (self.target, self.transcript, self.shown) = (target, None, None);
        Ok(())
    }

    fn look(&mut self, tell: &dyn Fn(News)) -> Result<()> {
        if let Some(next) = self.follower.next(self.target.as_ref())? {
            (self.target, self.transcript, self.shown) = (Some(next), None, None);
        }
        let Some(target) = &self.target else {
            tell(News::Waiting);
            return Ok(());
        };
        loop {
            self.changes.watch_transcript(self.transcript.as_deref());
            let mut files = self.transcript.as_deref().map(with_subagents).unwrap_or_default();
            files.push(ledger::path_of(&target.id)?);
            // Other sessions wake us too, and cost only these stamps.
            let stamps = Some(files.iter().map(|path| Stamp::of(path)).collect());
            if std::mem::replace(&mut self.shown, stamps) == self.shown {
                return Ok(());
            }
            let board =
                Board::new(Recording::read(target, &mut Survey::of)?, &self.prices, &self.zone)?;
            let transcript = board.transcript.clone();
            tell(News::Board(Box::new(board)));
            // A transcript that has only now become known may have grown before it is watched.
            if std::mem::replace(&mut self.transcript, transcript) == self.transcript {
                return Ok(());
            }
        }
    }
}

fn with_subagents(main: &Path) -> Vec<PathBuf> {
    let subagents = transcript::subagents(main).into_iter().map(|(_, path)| path);
    [main.to_owned()].into_iter().chain(subagents).collect()
}
