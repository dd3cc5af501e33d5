//! Replaces the errors of declarations that were written as in another language.

use sno_habits::{Failed, Rewrite};
use sno_syntax::{Code, Diagnostic, FileId, Fix, MAX_ERRORS, Span};

use super::recheck::{Edits, Recheck};
use super::trial::suggest;
use crate::library::LIBRARY;
use crate::{Checked, Mode, first_in_source_order};

/// Gives a failed check the errors and fixes that take further checks to find.
pub(crate) fn improve(checked: &mut Checked, recheck: &mut Recheck) {
    let entry = checked.sources.entry();
    let (file, text) = (entry.id, entry.text());
    let is_hopeless = entry.decoding_error().is_some()
        || checked.errors().any(|error| error.code == Code::TooComplex);
    if is_hopeless || text.len() > sno_habits::MAX_TEXT_BYTES {
        return;
    }
    let is_own = |error: &&Diagnostic| error.span.is_some_and(|span| span.file == file);
    let errors: Vec<Diagnostic> = checked.errors().filter(is_own).cloned().collect();
    if errors.is_empty() && checked.program.is_none() {
        return;
    }
    let is_snippet = recheck.options.mode == Mode::Snippet;
    let rewrites = sno_habits::rewrites(&Failed {
        file,
        text,
        is_snippet,
        errors: &errors,
        library: &|name| LIBRARY.arity(name),
    });
    if rewrites.is_empty() {
        return suggest(file, text, &mut checked.diagnostics, recheck);
    }
    // Checking the translation finds the independent errors, and none that the habits caused.
    let replacement = |rewrite: &Rewrite| {
        Fix::new(
            Span::new(file, rewrite.range.start as u32, rewrite.range.end as u32),
            &rewrite.text,
        )
    };
    let Some(edits) = Edits::default().with(&rewrites.iter().map(replacement).collect::<Vec<_>>())
    else {
        return;
    };
    let translation = edits.apply(text);
    let Some(mut again) = recheck.check(&translation, &mut None) else {
        return;
    };
    if errors.is_empty() && again.type_of("main").is_none() {
        return;
    }
    suggest(file, &translation, &mut again.diagnostics, recheck);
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
    checked.diagnostics = first_in_source_order(within_limit(translated.rewrites).chain(others));
    (checked.unbound, checked.program) = (again.unbound, None);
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
    if let Some(last) = errors
        .iter_mut()
        .rfind(|error| !error.fixes.is_empty())
        .filter(|_| !further.is_empty())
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
