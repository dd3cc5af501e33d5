//! A rename over all roots, and the reply that tells of it.

use std::fmt::Write;
use std::fs::{File, TryLockError};
use std::path::Path;
use std::time::{Duration, Instant};

use schemars::JsonSchema;
use serde::Serialize;
use sno_syntax::{Code, Error};

use super::select::Hit;
use super::{Answer, Explorer, Position, Query, bare, counted, failure, some_of};
use crate::document::Place;
use crate::rename::{Refusal, Rename};

const CHOICES_LISTED: usize = 10;
const MAX_WAIT: Duration = Duration::from_secs(5);
const RETRY_AFTER: Duration = Duration::from_millis(5);

/// Keeps other renames of some roots waiting, in any process, so that each starts from what the
/// one before it wrote.
pub struct Turn {
    _locks: Vec<File>,
}

impl Turn {
    /// It goes on without a lock that cannot be had. A rename then still writes nothing over a
    /// file that has changed.
    pub fn take<'r>(roots: impl IntoIterator<Item = &'r Path>) -> Turn {
        let mut roots = Vec::from_iter(roots);
        roots.sort_unstable();
        let started = Instant::now();
        let locks: Vec<File> = roots.iter().filter_map(|it| File::open(it).ok()).collect();
        for lock in &locks {
            while matches!(lock.try_lock(), Err(TryLockError::WouldBlock))
                && started.elapsed() < MAX_WAIT
            {
                sno_budget::check_now();
                std::thread::sleep(RETRY_AFTER);
            }
        }
        Turn { _locks: locks }
    }
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Renamed {
    old_name: String,
    new_name: String,
    kind: &'static str,
    /// Whether the files were written
    applied: bool,
    /// Their places are those before any edit
    edits: Vec<Listed>,
    /// Of all edits
    total: usize,
    /// How many files they are in
    files: usize,
    /// The `offset` of the next page of edits, if there is one
    #[serde(skip_serializing_if = "Option::is_none")]
    next_offset: Option<usize>,
    /// What else knows the old name, and is not changed
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
struct Listed {
    #[serde(flatten)]
    position: Position,
    end_line: u32,
    /// One past the last character
    end_col: u32,
    replacement: String,
    /// Whether it only puts the new name in place of the old.
    #[serde(skip)]
    is_plain: bool,
}

impl Explorer<'_> {
    /// Writes nothing: see [`Rename::apply`].
    pub fn rename(&mut self, query: &Query, new_name: &str) -> Answer<Rename> {
        let hits = self.select(query)?;
        let [hit] = &hits[..] else {
            return Err(failure(self.ambiguity(&hits)));
        };
        let new_name = self.without_own_module(hit, query, bare(new_name));
        let mut rename = match self.snapshots[hit.root].rename(&hit.found, new_name) {
            Ok(rename) => rename,
            Err(refusal) => return Err(failure(self.with_locals(refusal, query))),
        };
        // Another root may import the file, as a folder that its manifest names.
        for root in (0..self.snapshots.len()).filter(|root| *root != hit.root) {
            let Some(found) = self.in_root(hit, root) else {
                continue;
            };
            let theirs = self.snapshots[root].rename(&found, new_name);
            let theirs = theirs.map_err(failure)?;
            rename.remarks.merge(theirs.remarks);
            for file in theirs.files {
                let mut known = rename.files.iter();
                if known.all(|it| it.document.address != file.document.address) {
                    rename.files.push(file);
                }
            }
        }
        rename
            .files
            .sort_by_cached_key(|it| self.file_name(&it.document));
        let file = |place: &Place| self.file_name(&place.document);
        rename.note = rename.remarks.note(&rename.old_name, new_name, file);
        Ok(rename)
    }

    /// `Cart.total` may become `Cart.sum`. Another module's name is left, to be refused.
    fn without_own_module<'n>(&self, hit: &Hit, query: &Query, new_name: &'n str) -> &'n str {
        let Some((module, last)) = new_name.rsplit_once('.') else {
            return new_name;
        };
        let declared = self.snapshots[hit.root].describe(&hit.found).name;
        let mut old_names = query.name().into_iter().chain([declared.as_str()]);
        if old_names.any(|it| it.rsplit_once('.').is_some_and(|(own, _)| own == module)) {
            return last;
        }
        new_name
    }

    /// A name alone means the library's function or a field before a local, which may have been meant.
    fn with_locals(&self, refusal: Refusal, query: &Query) -> Error {
        let is_shadowed = matches!(
            refusal,
            Refusal::OfLibrary(_) | Refusal::Field(_) | Refusal::InPackage(_)
        );
        let mut error = Error::from(refusal);
        let (Query::Name(name), true) = (query, is_shadowed) else {
            return error;
        };
        let mut locals = Vec::new();
        for snapshot in &self.snapshots {
            for file in snapshot.graph.files().filter(|it| snapshot.is_own(*it)) {
                sno_budget::checkpoint();
                let declarations = snapshot.document(file).index.declarations.iter();
                let named =
                    declarations.filter(|it| it.kind.is_local() && it.name == name.as_str());
                locals.extend(named.map(|it| self.position(&snapshot.graph.place(file, it.span))));
            }
        }
        locals.sort_unstable();
        locals.dedup();
        if !locals.is_empty() {
            let (hint, places) = (&error.hint, some_of(&locals));
            error.hint =
                format!("{hint} To rename a local of that name, give its place: {places}.");
        }
        error
    }

    fn ambiguity(&self, hits: &[Hit]) -> Error {
        let choice = |hit: &Hit| {
            let (place, kind) = (self.place(hit), self.kind(hit).word());
            format!(
                "{} ({kind} `{}`)",
                self.position(&place),
                super::clipped(place.text())
            )
        };
        let choices = Vec::from_iter(hits.iter().take(CHOICES_LISTED).map(choice));
        let more = match hits.len() - choices.len() {
            0 => String::new(),
            more => format!(", and {more} more"),
        };
        Error::new(
            Code::AmbiguousSymbol,
            format!("That can mean {} symbols, so none is renamed", hits.len()),
            format!("Give the place of one: {}{more}.", choices.join(", ")),
        )
    }

    /// The reply, with the edits of one page.
    pub fn renamed(&self, rename: &Rename, applied: bool, limit: usize, offset: usize) -> Renamed {
        let files = rename.files.iter();
        let all = files.flat_map(|file| file.edits.iter().map(move |edit| (&file.document, edit)));
        let total = all.clone().count();
        let listed = all.skip(offset).take(limit).map(|(document, edit)| {
            let at = document.source.locate(edit.span);
            Listed {
                position: Position {
                    file: self.file_name(document),
                    line: at.line,
                    col: at.col,
                },
                end_line: at.end_line,
                end_col: at.end_col,
                replacement: edit.text.clone(),
                is_plain: document.slice(edit.span) == rename.old_name
                    && edit.text == rename.new_name,
            }
        });
        Renamed {
            old_name: rename.old_name.clone(),
            new_name: rename.new_name.clone(),
            kind: rename.kind.word(),
            applied: applied && total > 0,
            edits: listed.collect(),
            total,
            files: rename.files.len(),
            next_offset: Some(offset.saturating_add(limit)).filter(|next| *next < total),
            note: rename.note.clone(),
        }
    }
}

impl Renamed {
    /// What was or would be done. `apply` is what this caller gives to have it done.
    pub fn summary(&self, apply: &str) -> String {
        let (kind, old, new) = (self.kind, &self.old_name, &self.new_name);
        if self.total == 0 {
            return format!("The {kind} is named `{new}` already, so nothing changes.");
        }
        let (edits, files) = (counted(self.total, "edit"), counted(self.files, "file"));
        let what = format!("the {kind} `{old}` to `{new}`: {edits} in {files}");
        let summary = if self.applied {
            format!("Renamed {what}.")
        } else {
            format!("Would rename {what}. Nothing is written without {apply}.")
        };
        match &self.note {
            Some(note) => format!("{summary}\n{note}"),
            None => summary,
        }
    }

    /// A line for each file. Only an edit that is more than the new name has its end and its text.
    pub fn edit_lines(&self) -> String {
        let mut text = String::new();
        for in_file in self
            .edits
            .chunk_by(|a, b| a.position.file == b.position.file)
        {
            text.push_str(&in_file[0].position.file);
            for edit in in_file {
                write!(text, " {}:{}", edit.position.line, edit.position.col).ok();
                if !edit.is_plain {
                    let (line, col) = (edit.end_line, edit.end_col);
                    write!(text, "-{line}:{col}={:?}", edit.replacement).ok();
                }
            }
            text.push('\n');
        }
        match self.next_offset {
            Some(next) if self.applied => {
                writeln!(text, "[cut: {} more were made too]", self.total - next).ok();
            }
            Some(next) => {
                writeln!(
                    text,
                    "[cut: {} more, from offset {next}]",
                    self.total - next
                )
                .ok();
            }
            None => {}
        }
        text
    }
}
