//! Answers searches, loading what each one needs.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

use sno_config::{Home, RagIndex, Settings};
use sno_files::{LeftOut, Policy};
use sno_project::Name;
use sno_syntax::Code;
use sno_toolchain::FrontEnd;

use crate::answer::Ready;
use crate::collection::{Collection, Summary, embed};
use crate::install::{self, LinkStamp};
use crate::library::Library;
use crate::project::Project;
use crate::relevance::close_cosine;
use crate::{Error, Found, Mode, Observer, Query, Result, Scope, keeper, lock};

/// The rest of a query is not looked at.
const MAX_QUERY_BYTES: usize = 2000;
/// One more pushes out the project that was used longest ago.
const PROJECTS_KEPT: usize = 16;
/// A resident retriever's search embeds so many waiting chunks itself. More are left to the
/// background, and searches are lexical meanwhile.
const SHORT_BACKLOG: usize = 64;
/// A question about the language does not wait for more code than this to be indexed.
const PROMPT_CODE_BYTES: u64 = 2 << 20;
const CODE_NOT_READ: &str = "Of the project, only .sno files and prose were searched. Search the \
    scope `code` to have the rest indexed.";

pub struct Retriever {
    shared: Arc<Shared>,
    /// The background thread of a resident retriever, once there is something to tend.
    keeper: Option<OnceLock<Option<Thread>>>,
}

pub(crate) struct Shared {
    pub home: Home,
    policy: Policy,
    front_end: Arc<FrontEnd>,
    pub settings: RagIndex,
    pub library: Mutex<Option<Loaded>>,
    pub projects: Mutex<HashMap<PathBuf, (Instant, Arc<OpenProject>)>>,
}

pub(crate) struct Loaded {
    link: LinkStamp,
    pub used: Instant,
    pub library: Arc<Library>,
}

pub(crate) struct OpenProject {
    /// Outside the lock, so that asking for a watch never waits for indexing.
    wants_watch: AtomicBool,
    pub project: Mutex<Project>,
}

impl Retriever {
    /// For a command: it starts no lasting thread, and a search waits for all its vectors.
    pub fn new(settings: &Settings) -> Retriever {
        Retriever::with(settings, FrontEnd::new(settings))
    }

    fn with(settings: &Settings, front_end: Arc<FrontEnd>) -> Retriever {
        let shared = Shared {
            front_end,
            home: settings.home.clone(),
            policy: settings.file_policy(),
            settings: settings.rag.index.clone(),
            library: Mutex::default(),
            projects: Mutex::default(),
        };
        Retriever {
            shared: Arc::new(shared),
            keeper: None,
        }
    }

    /// For a daemon: in the background it follows watched projects, works off a slow embedder's
    /// backlog, builds graphs, and unloads what is idle.
    pub fn resident(settings: &Settings, front_end: Arc<FrontEnd>) -> Retriever {
        let mut retriever = Retriever::with(settings, front_end);
        retriever.keeper = Some(OnceLock::new());
        retriever
    }

    /// Starts to keep a project's index current, and returns at once.
    pub fn watch(&self, root: &Path) {
        self.open(root, true);
        self.wake_keeper();
    }

    pub fn search(&self, query: &Query, observer: &dyn Observer) -> Result<Found> {
        let text = query.text.trim();
        let text = &text[..text.floor_char_boundary(MAX_QUERY_BYTES)];
        if text.is_empty() {
            let hint = "Give a few words, a name or an error message.";
            return Err(Error::new(Code::BadArgument, "The query is empty", hint));
        }
        if let Some(found) = self.answer_without_code(query, text, observer)? {
            return Ok(found);
        }
        self.answer(query, text, observer)
    }

    /// Spares a search of every scope the wait for a large project's first index, if the built-in
    /// knowledge answers it. A name is never spared, since the project may declare it.
    fn answer_without_code(
        &self,
        query: &Query,
        text: &str,
        observer: &dyn Observer,
    ) -> Result<Option<Found>> {
        if query.scopes != Scope::ALL || query.watch || Name::parse(text).is_some() {
            return Ok(None);
        }
        let open = Vec::from_iter(query.projects.iter().map(|root| self.open(root, false)));
        if open.iter().all(|it| self.shared.enter(it).wants_code()) {
            return Ok(None);
        }
        let mut scopes = Scope::ALL.to_vec();
        scopes.retain(|&scope| scope != Scope::Code);
        let narrower = Query {
            scopes: &scopes,
            ..*query
        };
        let mut found = self.answer(&narrower, text, &Quiet(observer))?;
        let deferred = open.iter().map(|it| self.shared.enter(it).deferred_bytes());
        if !found.is_known || deferred.sum::<u64>() <= PROMPT_CODE_BYTES {
            return Ok(None);
        }
        found.notes.push(CODE_NOT_READ.to_owned());
        Ok(Some(found))
    }

    /// `text` is the part of the query's that is looked at.
    fn answer(&self, query: &Query, text: &str, observer: &dyn Observer) -> Result<Found> {
        let library = sno_budget::exempt(|| self.shared.library(observer))?;
        let embedder = library
            .embedder
            .as_ref()
            .filter(|_| query.mode != Mode::Lexical);
        let vector = embedder.map(|embedder| embed(embedder, text));

        let covers_project = query
            .searched()
            .any(|scope| scope == Scope::Docs || scope.is_project_code());
        let mut roots = Vec::new();
        if covers_project {
            roots.extend(query.projects);
        }
        // Every search locks its projects in this order, so two never wait for each other.
        roots.sort();
        let open = Vec::from_iter(roots.iter().map(|root| self.open(root, query.watch)));
        self.wake_keeper();
        let mut projects = Vec::from_iter(open.iter().map(|open| self.shared.enter(open)));
        let mut notes: Vec<String> = library.problems.iter().map(Error::to_string).collect();
        let mut left_out = LeftOut::default();
        let quiet = Quiet(observer);
        for (position, project) in projects.iter_mut().enumerate() {
            // A stage's count may not start again.
            let observer = if position == 0 { observer } else { &quiet };
            if query.scopes.contains(&Scope::Code) {
                project.take_in_code();
            }
            let index = project.current(library.embedder.as_ref(), observer);
            let mut own_notes = Vec::new();
            match index.and_then(|index| self.finish_vectors(index, vector.is_some(), observer)) {
                Err(error) if error.code == Code::Unfinished => own_notes.push(error.to_string()),
                outcome => outcome?,
            }
            own_notes.extend(project.notes());
            let mut folder = String::new();
            if roots.len() > 1 {
                folder = format!("{}/", roots[position].display());
                let place = format!("In {folder}: ");
                own_notes.iter_mut().for_each(|it| it.insert_str(0, &place));
            }
            notes.append(&mut own_notes);
            left_out.add(&project.left_out(text), &folder);
        }
        let mut built_in = lock(&library.index);
        sno_budget::exempt(|| self.finish_vectors(&mut built_in, vector.is_some(), observer))?;

        let own: Vec<(&PathBuf, &Collection)> = roots
            .iter()
            .zip(&projects)
            .filter_map(|(root, project)| Some((*root, project.index.as_ref()?)))
            .collect();
        let ready = Ready {
            own,
            built_in: &built_in,
            roots: &roots,
            vector,
            close_cosine: embedder.map_or(1.0, |model| close_cosine(model.kind())),
            notes,
            left_out,
        };
        // Indexing may have spent the call's budget, and what it has done must still give an answer.
        Ok(sno_budget::exempt(|| ready.answer(query, text)))
    }

    /// Brings a project's stored index up to date, vectors included.
    pub fn index(&self, root: &Path, observer: &dyn Observer) -> Result<Summary> {
        let library = self.shared.library(observer)?;
        let open = self.open(root, false);
        let mut project = self.shared.enter(&open);
        project.take_in_code();
        let index = project.current(library.embedder.as_ref(), observer)?;
        index.clear_backlog(observer)?;
        let mut summary = index.summary();
        summary.notes = library
            .problems
            .iter()
            .map(Error::to_string)
            .chain(project.notes())
            .collect();
        Ok(summary)
    }

    /// Builds the graphs that a resident retriever would build for an indexed project, and waits.
    pub fn build_graphs(&self, root: &Path) {
        let open = self.open(root, false);
        if let Some(index) = &mut lock(&open.project).index {
            while index.tend_graphs(self.shared.settings.exact_up_to) {
                thread::sleep(Duration::from_millis(20));
            }
        }
    }

    fn finish_vectors(
        &self,
        index: &mut Collection,
        needed: bool,
        observer: &dyn Observer,
    ) -> Result<()> {
        match needed && (self.keeper.is_none() || index.backlog() <= SHORT_BACKLOG) {
            true => index.clear_backlog(observer),
            false => Ok(()),
        }
    }

    fn open(&self, root: &Path, watch: bool) -> Arc<OpenProject> {
        let mut projects = lock(&self.shared.projects);
        let mut pushed_out = None;
        if projects.len() >= PROJECTS_KEPT && !projects.contains_key(root) {
            let oldest = projects.iter().min_by_key(|(_, (used, _))| *used);
            let oldest = oldest.map(|(root, _)| root.clone());
            pushed_out = oldest.and_then(|root| projects.remove(&root));
        }
        let (used, open) = projects.entry(root.to_owned()).or_insert_with(|| {
            let open = OpenProject {
                wants_watch: AtomicBool::new(false),
                project: Mutex::new(Project::new(
                    root,
                    &self.shared.home,
                    self.shared.policy.clone(),
                    self.shared.front_end.clone(),
                )),
            };
            (Instant::now(), Arc::new(open))
        });
        *used = Instant::now();
        open.wants_watch
            .fetch_or(watch && self.keeper.is_some(), Ordering::Relaxed);
        let open = Arc::clone(open);
        // Freeing a large index takes a while, and others need the lock.
        drop(projects);
        drop(pushed_out);
        open
    }

    fn wake_keeper(&self) {
        let start = || keeper::start(Arc::downgrade(&self.shared));
        if let Some(keeper) = self
            .keeper
            .as_ref()
            .and_then(|slot| slot.get_or_init(start).as_ref())
        {
            keeper.unpark();
        }
    }
}

/// Passes on a cancellation, and no progress.
struct Quiet<'a>(&'a dyn Observer);

impl Observer for Quiet<'_> {
    fn is_cancelled(&self) -> bool {
        self.0.is_cancelled()
    }
}

impl Drop for Retriever {
    fn drop(&mut self) {
        if let Some(Some(keeper)) = self.keeper.as_ref().and_then(OnceLock::get) {
            keeper.unpark();
        }
    }
}

impl Shared {
    /// The library of the installation that `current` points at now.
    pub fn library(&self, observer: &dyn Observer) -> Result<Arc<Library>> {
        let mut held = lock(&self.library);
        let link = install::link_stamp(&self.home);
        let library = match held.take().filter(|loaded| loaded.link == link) {
            Some(loaded) => loaded.library,
            None => Arc::new(Library::load(&self.home, observer)?),
        };
        *held = Some(Loaded {
            link,
            used: Instant::now(),
            library: Arc::clone(&library),
        });
        Ok(library)
    }

    pub fn enter<'a>(&self, open: &'a OpenProject) -> std::sync::MutexGuard<'a, Project> {
        let mut project = sno_budget::lock(&open.project);
        if open.wants_watch.load(Ordering::Relaxed) {
            project.start_watching(self.settings.max_watches);
        }
        project
    }
}
