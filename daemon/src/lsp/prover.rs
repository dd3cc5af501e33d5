//! Verifies the rules of open files on a thread of its own, and remembers the verdicts.

use std::collections::VecDeque;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use lru::LruCache;
use sno_syntax::STACK_BYTES;
use sno_toolchain::{Program, Reach, Root, Subject, stopped_report};
use sno_transports::lock;
use sno_types::Digest;
use sno_verify::Finding;

use super::inbox::Inbox;
use super::session::Host;

const VERDICTS_KEPT: NonZeroUsize = NonZeroUsize::new(256).unwrap();
const MAX_WAITING: usize = 64;
/// After its time, the verifier still has to say what it knows.
const GRACE: Duration = Duration::from_secs(5);

/// The findings, or why there are none.
pub type Verdicts = Arc<Result<Vec<Finding>, String>>;

/// Verdicts are kept by the digest of a program's whole text, imports included.
pub struct Prover {
    host: Arc<dyn Host>,
    inbox: Arc<Inbox>,
    state: Arc<Mutex<State>>,
}

struct State {
    /// The first is being proved.
    jobs: VecDeque<Arc<Job>>,
    has_thread: bool,
    known: LruCache<Digest, Verdicts>,
}

struct Job {
    uri: String,
    root: PathBuf,
    program: Program,
    cancel: Arc<AtomicBool>,
    /// The findings that are final while harder proofs go on.
    early: OnceLock<Arc<[Finding]>>,
}

impl Prover {
    pub fn new(host: Arc<dyn Host>, inbox: Arc<Inbox>) -> Prover {
        let state = Arc::new(Mutex::new(State {
            jobs: VecDeque::new(),
            has_thread: false,
            known: LruCache::new(VERDICTS_KEPT),
        }));
        Prover { host, inbox, state }
    }

    pub fn verdicts(&self, digest: Digest) -> Option<Verdicts> {
        lock(&self.state).known.get(&digest).cloned()
    }

    /// Those that are known of a program whose proof still runs. The server is woken for them too.
    pub fn early_findings(&self, digest: Digest) -> Option<Arc<[Finding]>> {
        let running = lock(&self.state).jobs.front().cloned()?;
        let early = running.early.get()?;
        (running.program.digest() == digest).then(|| early.clone())
    }

    /// `None` while they are being worked out. The server is woken once they are known.
    pub fn verdicts_or_ask(&self, uri: &str, root: &Path, program: &Program) -> Option<Verdicts> {
        let (state, digest) = (&mut *lock(&self.state), program.digest());
        if let Some(known) = state.known.get(&digest) {
            return Some(known.clone());
        }
        let is_it = |job: &Arc<Job>| job.uri == uri && job.program.digest() == digest;
        if state.jobs.iter().any(is_it) {
            return None;
        }
        state.cancel(uri);
        if state.jobs.len() >= MAX_WAITING {
            return Some(Err(format!("{MAX_WAITING} other files wait for the verifier")).into());
        }
        if !state.has_thread
            && let Err(error) = self.start_thread()
        {
            return Some(Err(format!("the verifier has no thread: {error}")).into());
        }
        state.has_thread = true;
        state.jobs.push_back(Arc::new(Job {
            uri: uri.to_owned(),
            root: root.to_owned(),
            program: program.clone(),
            cancel: Arc::default(),
            early: OnceLock::new(),
        }));
        None
    }

    fn start_thread(&self) -> std::io::Result<()> {
        let (host, inbox, state) = (self.host.clone(), self.inbox.clone(), self.state.clone());
        let thread = std::thread::Builder::new().name("prover".into());
        let work = move || work(&*host, &inbox, &state);
        thread.stack_size(STACK_BYTES).spawn(work).map(drop)
    }

    pub fn cancel(&self, uri: &str) {
        lock(&self.state).cancel(uri);
    }
}

impl Drop for Prover {
    fn drop(&mut self) {
        for job in lock(&self.state).jobs.drain(..) {
            job.cancel.store(true, Ordering::Relaxed);
        }
    }
}

impl State {
    fn cancel(&mut self, uri: &str) {
        for job in self.jobs.iter().filter(|job| job.uri == uri) {
            job.cancel.store(true, Ordering::Relaxed);
        }
        self.jobs.retain(|job| job.uri != uri);
    }
}

/// The thread ends with the last job, which gives its stack back.
fn work(host: &dyn Host, inbox: &Inbox, shared: &Mutex<State>) {
    loop {
        let mut state = lock(shared);
        let Some(job) = state.jobs.front().cloned() else {
            state.has_thread = false;
            return;
        };
        drop(state);
        let verdicts = prove(host, inbox, &job);
        let mut state = lock(shared);
        // A verifier that was stopped says less than it would have.
        if !job.cancel.load(Ordering::Relaxed) {
            state.jobs.pop_front();
            state.known.put(job.program.digest(), verdicts.into());
            inbox.wake();
        }
    }
}

fn prove(host: &dyn Host, inbox: &Inbox, job: &Job) -> Result<Vec<Finding>, String> {
    let toolchain = host.toolchain();
    let reach = Reach::Around(Root::from_resolved(&job.root));
    // Every file is given as it was checked, so no later edit on disk can reach the verdict.
    let mut workspace = toolchain.workspace(reach.clone());
    let mut subject = None;
    for (identity, file) in job.program.sources.files() {
        let bytes = file.encoding().encode(file.text());
        subject.get_or_insert_with(|| Subject {
            path: Some(identity.into()),
            bytes: bytes.clone(),
        });
        workspace.set_overlay(identity.into(), Some(bytes));
    }
    let time = toolchain.default_timeout();
    let input = sno_verify::Input {
        toolchain,
        subject: &subject.unwrap_or_else(|| Subject::text("")),
        reach: &reach,
        watch: &*job.cancel,
        time,
    };
    let budget = toolchain.budget(job.cancel.clone()).lasting(time + GRACE);
    let early = |findings: Vec<Finding>| {
        if !findings.is_empty() {
            job.early.get_or_init(|| findings.into());
            inbox.wake();
        }
    };
    let verify = || sno_verify::verify_in(&input, &workspace, &early);
    match sno_budget::catch_panic(|| budget.run(verify)) {
        Ok(Ok(Ok(findings))) => Ok(findings),
        Ok(Ok(Err(errors))) => Err(errors
            .into_iter()
            .map(|it| it.message)
            .next()
            .unwrap_or_default()),
        Ok(Err(exceeded)) => Err(stopped_report(exceeded).message),
        Err(_) => Err("the verifier failed with an internal error".to_owned()),
    }
}
