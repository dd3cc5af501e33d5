//! What a session does unasked: it checks open files, looks for their fixes, and follows the disk.

use std::time::{Duration, Instant};

use serde::Serialize;
use serde_json::value::RawValue;
use sno_toolchain::Fixes;
use sno_types::Digest;

use super::{Server, Stopped};
use crate::lsp::features::diagnostics::{self, Diagnosis};
use crate::lsp::inbox::GivesWay;
use crate::lsp::protocol::message::{Json, json_of};

const DISK_POLL: Duration = Duration::from_millis(100);
/// Work that the next keystroke would throw away waits for a pause this long.
const PAUSE: Duration = Duration::from_millis(50);
/// For so long after an edit, requests come before the checks of other files.
const IMPORTERS_WAIT: Duration = Duration::from_secs(2);
const NOTHING_OPEN: Duration = Duration::from_secs(3600);

/// What the editor has been told of an open document.
#[derive(Default)]
pub struct Shown {
    /// Of its project, when it was last checked.
    revision: Option<u64>,
    /// Of its program then.
    digest: Option<Digest>,
    /// The diagnostics before the search for fixes, which may word them better.
    first: Option<Json>,
    published: Option<Json>,
    lacks_fixes: bool,
    /// The program that its lenses speak of.
    pub lenses: Option<Digest>,
    /// Whether they say that the verdict is still to come.
    pub lenses_await_proof: bool,
    /// Whether the editor has had word of the verdicts that came before the hard ones.
    pub knows_early_verdicts: bool,
}

impl Shown {
    pub fn note_edit(&mut self) {
        // An edit stops the proof that they await, even if the next one brings the text back.
        if self.lenses_await_proof {
            self.lenses = Some(Digest::default());
        }
        *self = Shown {
            lenses: self.lenses,
            ..Shown::default()
        };
    }
}

fn is_same(known: &Option<Json>, new: &RawValue) -> bool {
    known.as_ref().is_some_and(|known| known.get() == new.get())
}

impl Server {
    pub(super) fn time_to_wait(&self) -> Duration {
        if !self.unchecked.is_empty() || self.projects.has_suspects() {
            return Duration::ZERO;
        }
        let mut deadlines = Vec::from_iter(self.next_lens_deadline());
        if !self.shown.is_empty() {
            deadlines.push(self.last_poll + DISK_POLL);
        }
        if self.has_outdated_decorations || self.shown.values().any(|it| it.lacks_fixes) {
            deadlines.push(self.last_edit + PAUSE);
        }
        let first = deadlines.into_iter().min();
        first.map_or(NOTHING_OPEN, |it| {
            it.saturating_duration_since(Instant::now())
        })
    }

    /// One step, so that a message never waits for more.
    pub(super) fn work_in_background(&mut self) {
        if !self.unchecked.is_empty() {
            self.check_next();
        } else if self.projects.has_suspects() || self.last_poll.elapsed() >= DISK_POLL {
            self.follow_disk();
        } else if self.last_edit.elapsed() >= PAUSE {
            self.refresh_decorations();
            self.seek_fixes();
        }
    }

    fn follow_disk(&mut self) {
        // A request may have started a project for a file that is not open.
        self.projects.keep_only(&self.files.scopes());
        // The projects that this leaves out are looked at in the next turn.
        let _ = self.within_budget(|context| {
            context.projects.follow();
            Ok(())
        });
        self.host.toolchain().tidy();
        self.last_poll = Instant::now();
    }

    /// Queues the documents whose project has changed since their check.
    pub(super) fn note_revisions(&mut self) {
        for (uri, shown) in &mut self.shown {
            let scope = self.files.opened(uri).map(|it| &it.scope);
            let revision = scope.and_then(|scope| self.projects.revision(scope));
            if shown
                .revision
                .take_if(|then| Some(*then) != revision)
                .is_some()
                && !self.unchecked.contains(uri)
            {
                self.unchecked.push_back(uri.clone());
            }
        }
    }

    pub(super) fn check_next(&mut self) {
        let is_fresh = std::mem::take(&mut self.has_fresh_edit);
        let Some(uri) = self.unchecked.pop_front() else {
            return;
        };
        // An importer's check may take in the whole project. It keeps the files that it has done.
        let gives_way = if is_fresh || self.last_edit.elapsed() > IMPORTERS_WAIT {
            GivesWay::ToUrgent
        } else {
            GivesWay::ToAll
        };
        let diagnosis = match self.diagnose(&uri, Fixes::NotSought, gives_way) {
            Ok(diagnosis) => diagnosis,
            Err(Stopped::Interrupted) => return self.unchecked.push_front(uri),
            Err(Stopped::Failed(error)) => diagnostics::of_failure(error),
        };
        let scope = self.files.opened(&uri).map(|it| &it.scope);
        let revision = scope.and_then(|scope| self.projects.revision(scope));
        let Some(shown) = self.shown.get_mut(&uri) else {
            return;
        };
        let is_new = !is_same(&shown.first, &diagnosis.list);
        if is_new || shown.digest != diagnosis.digest {
            shown.lacks_fixes = diagnosis.may_have_fixes;
            // An edit of its own would have left no digest.
            self.has_outdated_decorations |= shown.digest.is_some();
        }
        (shown.revision, shown.digest) = (revision, diagnosis.digest);
        let has_outdated_lenses =
            (shown.lenses.take_if(|it| Some(*it) != diagnosis.digest)).is_some();
        if is_new {
            shown.first = Some(diagnosis.list.clone());
            self.publish(&uri, diagnosis.list);
        }
        if has_outdated_lenses {
            self.prover.cancel(&uri);
            self.refresh_lenses();
        }
    }

    fn seek_fixes(&mut self) {
        let Some((uri, _)) = self.shown.iter().find(|(_, it)| it.lacks_fixes) else {
            return;
        };
        let uri = uri.clone();
        let outcome = self.diagnose(&uri, Fixes::Sought, GivesWay::ToAll);
        let Some(shown) = self.shown.get_mut(&uri) else {
            return;
        };
        shown.lacks_fixes = matches!(outcome, Err(Stopped::Interrupted));
        if let Ok(diagnosis) = outcome
            && !is_same(&shown.published, &diagnosis.list)
        {
            self.publish(&uri, diagnosis.list);
        }
    }

    fn diagnose(
        &mut self,
        uri: &str,
        fixes: Fixes,
        gives_way: GivesWay,
    ) -> Result<Diagnosis, Stopped> {
        self.within_budget(|context| {
            let inbox = context.inbox;
            let file = context.open(uri)?;
            // Only now: a project whose refresh is stopped has to find all its imports again.
            inbox.give_way(gives_way);
            Ok(diagnostics::of(&file, fixes))
        })
    }

    fn publish(&mut self, uri: &str, list: Json) {
        self.send_diagnostics(uri, &list);
        if let Some(shown) = self.shown.get_mut(uri) {
            shown.published = Some(list);
        }
    }

    pub(super) fn clear_diagnostics(&self, uri: &str) {
        self.send_diagnostics(uri, &json_of(&[(); 0]));
    }

    fn send_diagnostics(&self, uri: &str, diagnostics: &RawValue) {
        #[derive(Serialize)]
        struct Params<'a> {
            uri: &'a str,
            #[serde(skip_serializing_if = "Option::is_none")]
            version: Option<i64>,
            diagnostics: &'a RawValue,
        }
        let params = Params {
            uri,
            version: self.files.buffers.get(uri).and_then(|it| it.version),
            diagnostics,
        };
        self.notify("textDocument/publishDiagnostics", &params);
    }

    fn refresh_decorations(&mut self) {
        if !std::mem::take(&mut self.has_outdated_decorations) {
            return;
        }
        if self.capabilities.refreshes_hints {
            self.request("workspace/inlayHint/refresh");
        }
        if self.capabilities.refreshes_tokens {
            self.request("workspace/semanticTokens/refresh");
        }
    }
}
