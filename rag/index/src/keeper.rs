//! The background thread of a resident retriever.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Weak};
use std::thread::{self, Thread};
use std::time::Duration;

use crate::retriever::{OpenProject, Shared};
use crate::{Result, Unobserved, lock};

/// Between two rounds. A burst of saves within it costs one refresh.
const PAUSE: Duration = Duration::from_millis(250);

/// The thread ends once the retriever is gone. It sleeps while nothing is loaded, until unparked.
pub fn start(shared: Weak<Shared>) -> Option<Thread> {
    let keep = move || {
        while let Some(shared) = shared.upgrade() {
            let round = catch_unwind(AssertUnwindSafe(|| round(&shared)));
            let has_backlog = round.unwrap_or(false);
            let is_empty = !has_backlog && unload_idle(&shared);
            drop(shared);
            if is_empty {
                thread::park();
            } else if !has_backlog {
                thread::sleep(PAUSE);
            }
        }
    };
    let started = thread::Builder::new().name("rag-keeper".into()).spawn(keep);
    started.ok().map(|handle| handle.thread().clone())
}

/// Returns whether chunks still wait for their vectors.
fn round(shared: &Shared) -> bool {
    let projects: Vec<_> = lock(&shared.projects)
        .values()
        .map(|(_, open)| Arc::clone(open))
        .collect();
    let outcomes = projects.iter().map(|open| tend_project(shared, open));
    let mut has_backlog = false;
    for outcome in outcomes.chain([tend_library(shared)]) {
        match outcome {
            Ok(has_more) => has_backlog |= has_more,
            Err(error) => tracing::warn!("rag:error {error}"),
        }
    }
    has_backlog
}

fn tend_project(shared: &Shared, open: &OpenProject) -> Result<bool> {
    let mut project = shared.enter(open);
    if project.is_due() {
        let library = shared.library(&Unobserved)?;
        project.current(library.embedder.as_ref(), &Unobserved)?;
    }
    let Some(index) = &mut project.index else {
        return Ok(false);
    };
    index.tend_graphs(shared.settings.exact_up_to);
    let Some(batch) = index.next_batch() else {
        return Ok(false);
    };
    drop(project);
    let vectors = batch.embed()?;
    if let Some(index) = &mut lock(&open.project).index {
        index.finish_batch(batch, vectors);
    }
    Ok(true)
}

fn tend_library(shared: &Shared) -> Result<bool> {
    let loaded = lock(&shared.library)
        .as_ref()
        .map(|loaded| Arc::clone(&loaded.library));
    let Some(library) = loaded else {
        return Ok(false);
    };
    lock(&library.index).tend_graphs(shared.settings.exact_up_to);
    let Some(batch) = lock(&library.index).next_batch() else {
        return Ok(false);
    };
    let vectors = batch.embed()?;
    lock(&library.index).finish_batch(batch, vectors);
    Ok(true)
}

/// Returns whether nothing is left in memory.
fn unload_idle(shared: &Shared) -> bool {
    let idle = Duration::from_secs(shared.settings.idle_sec);
    let mut projects = lock(&shared.projects);
    let leaving = projects
        .extract_if(|_, (used, open)| used.elapsed() > idle && Arc::strong_count(open) == 1);
    let leaving: Vec<_> = leaving.collect();
    let has_projects = !projects.is_empty();
    drop(projects);
    for (root, _) in leaving {
        tracing::info!("rag:unloaded root={}", root.display());
    }
    // A loaded project holds the embedder, which would otherwise be loaded a second time.
    let mut library = lock(&shared.library);
    library.take_if(|loaded| !has_projects && loaded.used.elapsed() > idle);
    !has_projects && library.is_none()
}
