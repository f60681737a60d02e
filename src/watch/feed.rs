//! Reads the session on a thread of its own, each time that its files change.

use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use anyhow::Result;
use jiff::tz::TimeZone;

use super::model::WatchModel;
use super::picker::{ListedSession, SessionDetails};
use crate::client::transcript;
use crate::cost::prices::Prices;
use crate::ledger;
use crate::session::find::{self, FoundSession};
use crate::session::follow::{self, Follower, WriteWatcher};
use crate::session::{Recording, Survey, Surveys};
use crate::sys::stamp::Stamp;

/// After a read the feed rests this many times as long, so a huge session cannot take up a core.
const REST_FACTOR: u32 = 4;
const LONGEST_REST: Duration = Duration::from_secs(1);

/// What the feed's thread is asked to do.
pub enum FeedRequest {
    /// Some ledger or transcript was written, which may be the shown session's.
    Refresh,
    ListSessions,
    ReadDetails(FoundSession),
    Show(FoundSession),
    /// Go back to showing whichever session of the project started last.
    FollowLatest,
}

/// What the feed's thread has read.
pub enum FeedUpdate {
    NoSessionYet,
    Session(Box<WatchModel>),
    SessionList(Vec<ListedSession>),
    Details { id: String, details: SessionDetails },
}

/// The main thread's handle on the feed's thread.
pub struct Feed(Sender<FeedRequest>);

impl Feed {
    /// Starts to follow the `named` session, or else the latest of the project in `folder`. `send`
    /// gets each update, and the error that ends the feed.
    pub fn start(
        named: Option<FoundSession>,
        folder: PathBuf,
        prices: Prices,
        send: impl Fn(Result<FeedUpdate>) + Send + 'static,
    ) -> Result<Self> {
        let (sender, requests) = mpsc::channel();
        let on_change = sender.clone();
        let folder = named.as_ref().and_then(FoundSession::project).unwrap_or(folder);
        let mut worker = FeedWorker {
            changes: WriteWatcher::new(move || drop(on_change.send(FeedRequest::Refresh)))?,
            follower: Follower::new(&folder, named.is_some())?,
            folder,
            prices,
            zone: TimeZone::system(),
            surveys: Surveys::default(),
            followed: named.map(Followed::new),
        };
        std::thread::spawn(move || {
            if let Err(error) = worker.serve(&requests, &|update| send(Ok(update))) {
                send(Err(error));
            }
        });
        Ok(Self(sender))
    }

    /// Passes on a request. If the feed has ended, its error is already on the way.
    pub fn ask(&self, request: FeedRequest) {
        let _ = self.0.send(request);
    }
}

/// The state of the feed's thread.
struct FeedWorker {
    changes: WriteWatcher,
    follower: Follower,
    folder: PathBuf,
    prices: Prices,
    zone: TimeZone,
    /// The sessions in the list share one walk of their project.
    surveys: Surveys,
    followed: Option<Followed>,
}

/// The session that is shown.
struct Followed {
    target: FoundSession,
    /// The transcript is known once the ledger has been read.
    transcript: Option<PathBuf>,
    /// The stamps of the session's files before the last read.
    stamps: Vec<Stamp>,
}

impl FeedWorker {
    fn serve(&mut self, requests: &Receiver<FeedRequest>, send: &dyn Fn(FeedUpdate)) -> Result<()> {
        loop {
            let started = Instant::now();
            self.refresh(send)?;
            let rest = (started.elapsed() * REST_FACTOR).clamp(follow::SETTLE, LONGEST_REST);
            let first = requests.recv()?;
            if matches!(first, FeedRequest::Refresh) {
                std::thread::sleep(rest.saturating_sub(started.elapsed()).max(follow::SETTLE));
            }
            self.answer(first, send)?;
            for request in requests.try_iter() {
                self.answer(request, send)?;
            }
        }
    }

    fn answer(&mut self, request: FeedRequest, send: &dyn Fn(FeedUpdate)) -> Result<()> {
        match request {
            // A refresh follows every batch of requests.
            FeedRequest::Refresh => {}
            FeedRequest::ListSessions => {
                let targets = find::of_project(&self.folder)?.into_iter();
                let rows = targets.map(|target| ListedSession::new(target, &self.zone));
                send(FeedUpdate::SessionList(rows.collect()));
            }
            FeedRequest::ReadDetails(target) => {
                let details = SessionDetails::read(&target, &self.surveys);
                send(FeedUpdate::Details { id: target.id, details });
            }
            FeedRequest::Show(target) => self.switch_to(Some(target))?,
            FeedRequest::FollowLatest => self.switch_to(None)?,
        }
        Ok(())
    }

    fn switch_to(&mut self, target: Option<FoundSession>) -> Result<()> {
        self.follower = Follower::new(&self.folder, target.is_some())?;
        self.followed = target.map(Followed::new);
        Ok(())
    }

    /// Moves on to a new session if one has begun, and reads the session if its files have changed.
    fn refresh(&mut self, send: &dyn Fn(FeedUpdate)) -> Result<()> {
        let current = self.followed.as_ref().map(|followed| &followed.target);
        if let Some(next) = self.follower.next(current)? {
            self.followed = Some(Followed::new(next));
        }
        let Some(followed) = &mut self.followed else {
            send(FeedUpdate::NoSessionYet);
            return Ok(());
        };
        loop {
            self.changes.watch_transcript(followed.transcript.as_deref());
            // Other sessions wake the feed too, and cost only these stamps.
            let stamps = followed.stamps_now()?;
            if stamps == followed.stamps {
                return Ok(());
            }
            followed.stamps = stamps;
            let recording = Recording::read(&followed.target, &mut Survey::of)?;
            let model = WatchModel::new(recording, &self.prices, &self.zone)?;
            let was_watched = model.transcript == followed.transcript;
            followed.transcript.clone_from(&model.transcript);
            send(FeedUpdate::Session(Box::new(model)));
            // A transcript that has only now become known may grow before it is watched.
            if was_watched {
                return Ok(());
            }
        }
    }
}

impl Followed {
    fn new(target: FoundSession) -> Self {
        Self { target, transcript: None, stamps: Vec::new() }
    }

    /// The stamps of the session's ledger, its transcript and its subagents' transcripts.
    fn stamps_now(&self) -> Result<Vec<Stamp>> {
        let mut stamps = vec![Stamp::of(&ledger::path_of(&self.target.id)?)];
        if let Some(main) = &self.transcript {
            stamps.push(Stamp::of(main));
            stamps.extend(transcript::subagents(main).iter().map(|(_, path)| Stamp::of(path)));
        }
        Ok(stamps)
    }
}
