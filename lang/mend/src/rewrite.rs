//! Replaces the errors of declarations that were written as in another language.

use sno_habits::{Dialect, Failed, Rewrite};
use sno_syntax::{Code, Diagnostic, FileId, Fix, Fixability, MAX_ERRORS, Span};

use crate::foreign::{self, Runner};
use crate::haskell;
use crate::ordering::misordered;
use crate::recheck::{Edits, Recheck};
use crate::trial::suggest;
use sno_types::{Checked, Mode, library_arity};

/// Gives a failed check the errors and fixes that take further checks to find.
pub(crate) fn improve(checked: &mut Checked, recheck: &mut Recheck, runner: Option<Runner>) {
    let entry = checked.sources.entry();
    let is_hopeless = entry.decoding_error().is_some()
        || checked.errors().any(|error| error.code == Code::TooComplex);
    if is_hopeless || entry.text().len() > sno_habits::MAX_TEXT_BYTES {
        return;
    }
    let is_own = |error: &Diagnostic| error.span.is_some_and(|span| span.file == entry.id);
    if !checked.errors().any(is_own) && !checked.is_valid() {
        return;
    }
    let whole_file = foreign::errors(checked, recheck, runner)
        .or_else(|| Some(vec![haskell::error(checked, recheck, runner)?]));
    match whole_file {
        Some(errors) => {
            checked.reject(errors);
            checked.unbound.clear();
        }
        None => mend_ours(checked, recheck),
    }
}

/// The same for a text in Synoema, with any habits that are mixed into it.
pub(crate) fn mend_ours(checked: &mut Checked, recheck: &mut Recheck) {
    let entry = checked.sources.entry();
    let (file, text) = (entry.id, entry.text());
    let is_own = |error: &&Diagnostic| error.span.is_some_and(|span| span.file == file);
    let errors: Vec<Diagnostic> = checked.errors().filter(is_own).cloned().collect();
    let is_snippet = recheck.options.mode == Mode::Snippet;
    let reading = sno_habits::read(&Failed {
        file,
        text,
        is_snippet,
        errors: &errors,
        library: &library_arity,
    });
    if reading.rewrites.is_empty() {
        checked.diagnostics = suggest(checked, recheck);
        return;
    }
    let mut rewrites = reading.rewrites;
    // Checking the translation finds the independent errors, and none that the habits caused.
    let replacement = |rewrite: &Rewrite| {
        let range = &rewrite.range;
        let text = rewrite.translation.as_ref().unwrap_or(&rewrite.stand_in);
        Fix::new(Span::new(file, range.start as u32, range.end as u32), text)
    };
    let Some(edits) = Edits::default().with(&rewrites.iter().map(replacement).collect::<Vec<_>>())
    else {
        return;
    };
    let translation = edits.apply(text);
    // Once a part is translated, the rest may no longer show its language. So all is, or nothing.
    let is_refused = rewrites.iter().any(|it| it.translation.is_none());
    let mut is_withheld = is_refused && reading.dialect != Dialect::Synoema;
    if !is_refused && let Some(obstacle) = misordered(text, &translation, recheck) {
        let end = obstacle
            .span
            .map_or(0, |span| edits.origin(span).end as usize);
        let position = rewrites.partition_point(|rewrite| rewrite.range.end < end);
        let position = position.min(rewrites.len() - 1);
        refuse(&mut rewrites[position], obstacle);
        is_withheld = true;
    }
    if !is_withheld {
        rewrites.iter_mut().for_each(|it| it.offer(file, text));
    }
    let Some(mut again) = recheck.check(&translation) else {
        // The check's own fixes know nothing of the text's language.
        return checked
            .diagnostics
            .iter_mut()
            .for_each(|found| found.fixes.clear());
    };
    if errors.is_empty() && again.type_of("main").is_none() {
        return;
    }
    again.diagnostics = suggest(&again, recheck);
    let count = rewrites.len();
    let mut translated = Translated {
        file,
        text,
        translation: &translation,
        edits,
        rewrites,
    };
    let others = again
        .diagnostics
        .into_iter()
        .filter_map(|found| translated.place(found));
    let room = MAX_ERRORS.saturating_sub(count);
    let others: Vec<Diagnostic> = others.take(room).collect();
    let mut rewrites = translated.rewrites;
    if is_withheld {
        keep_blocking(&mut rewrites);
    }
    checked.reject(within_limit(rewrites).chain(others));
    checked.unbound = again.unbound;
}

/// Makes an obstacle the subject of a rewrite's error, whose habits become notes.
fn refuse(rewrite: &mut Rewrite, obstacle: Diagnostic) {
    let habits = &mut rewrite.error;
    let first = format!("{}. {}", habits.message, habits.hint);
    habits.notes.insert(0, first);
    habits.code = obstacle.code;
    habits.message = obstacle.message;
    habits.hint = format!(
        "{} There is no exact translation, so write this declaration in Synoema.",
        obstacle.hint
    );
    habits.fixability = Fixability::Medium;
    rewrite.translation = None;
}

/// When translations are withheld, only the rewrites that stand in the way are reported.
fn keep_blocking(rewrites: &mut Vec<Rewrite>) {
    let count = rewrites.len();
    rewrites.retain(|rewrite| rewrite.translation.is_none());
    if count > rewrites.len() + 1
        && let Some(first) = rewrites.first_mut()
    {
        let note = "The other declarations get their fixes once this is mended.";
        first.error.notes.push(note.to_owned());
    }
}

/// Whether a program that checks may still be `let main = ...`, which defines `let`.
pub(crate) fn hides_main(checked: &Checked) -> bool {
    let is_keyword = |name: &str| matches!(name, "let" | "def" | "fn" | "fun" | "const" | "val");
    checked.names.iter().any(|typed| is_keyword(&typed.name)) && checked.type_of("main").is_none()
}

/// Declarations are translated with each other in view, so their fixes must be applied together.
/// The last error that is shown carries those of the rest.
fn within_limit(rewrites: Vec<Rewrite>) -> impl Iterator<Item = Diagnostic> {
    let mut errors: Vec<Diagnostic> = rewrites.into_iter().map(|rewrite| rewrite.error).collect();
    let rest = errors.split_off(errors.len().min(MAX_ERRORS));
    let further: Vec<Fix> = rest.into_iter().flat_map(|error| error.fixes).collect();
    if let Some(last) = errors.iter_mut().rfind(|error| !error.fixes.is_empty())
        && !further.is_empty()
    {
        last.notes
            .push("Its fixes also mend the later declarations that are not listed.".to_owned());
        last.fixes.extend(further);
    }
    errors.into_iter()
}

struct Translated<'a> {
    file: FileId,
    text: &'a str,
    translation: &'a str,
    edits: Edits,
    rewrites: Vec<Rewrite>,
}

impl Translated<'_> {
    /// Moves an error of the translation to the writer's text. One about words that the writer did
    /// not write becomes a note.
    fn place(&mut self, mut found: Diagnostic) -> Option<Diagnostic> {
        let Some(span) = found.span.filter(|span| span.file == self.file) else {
            return Some(found);
        };
        let origin = self.edits.origin(span);
        found
            .fixes
            .iter_mut()
            .for_each(|fix| fix.span = self.edits.origin(fix.span));
        if found
            .fixes
            .iter()
            .any(|fix| self.edits.touching(fix.span).is_some())
        {
            found.fixes.clear();
        }
        let Some(rewrite) = self
            .edits
            .touching(origin)
            .map(|index| &mut self.rewrites[index])
        else {
            return Some(Diagnostic {
                span: Some(origin),
                ..found
            });
        };
        if !found.is_error() || rewrite.error.fixes.is_empty() {
            return None;
        }
        let written = self
            .translation
            .get(span.range())
            .filter(|written| !written.is_empty())?;
        let mut places = self.text[rewrite.range.clone()]
            .match_indices(written)
            .map(|(at, _)| (rewrite.range.start + at) as u32);
        if let (Some(start), None) = (places.next(), places.next()) {
            return Some(Diagnostic {
                span: Some(Span::new(self.file, start, start + written.len() as u32)),
                ..found
            });
        }
        rewrite
            .error
            .notes
            .push(format!("After the fix: {}. {}", found.message, found.hint));
        None
    }
}
