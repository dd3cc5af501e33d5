//! Gives a file in Python or JavaScript one error, whose fixes translate all of it.
//!
//! A later round would see only Synoema, and might make it check by changing what it means. So a
//! translation is offered whole, once it checks and runs, or else not at all.

mod assemble;
mod choice;
mod evidence;
mod items;
mod split;

use std::ops::Range;

use sno_syntax::{Code, Diagnostic, FileId, Fix, Fixability, Span};
use sno_translate::ast::{Language, Stmt};
use sno_translate::refusal::Refusal;
use sno_translate::{Options, Setting};
use sno_types::{Checked, Mode};

use crate::recheck::{Edits, Recheck};
use assemble::Assembled;
pub use choice::{Cause, Ending, Runner};
use split::Split;

/// Changes that lie closer than this are one fix, since each fix costs about as much to state.
const NEAR_BYTES: usize = 120;

/// A file that is to be translated.
struct Subject<'a> {
    /// Without any Markdown around it.
    text: &'a str,
    split: &'a Split,
    statements: &'a [Stmt],
    is_snippet: bool,
    runner: Option<Runner<'a>>,
}

/// Why a file gets no translation.
struct Obstacle {
    code: Code,
    place: Range<usize>,
    message: String,
    hint: String,
}

impl From<Refusal> for Obstacle {
    fn from(refusal: Refusal) -> Obstacle {
        Obstacle {
            code: match refusal.is_undefined {
                true => Code::UnboundVariable,
                false => Code::UnexpectedToken,
            },
            place: refusal.span.range(),
            message: refusal.message,
            hint: refusal.hint,
        }
    }
}

/// The errors of a failed check's text, if it is in Python or JavaScript.
pub(crate) fn errors(
    checked: &Checked,
    recheck: &mut Recheck,
    runner: Option<Runner>,
) -> Option<Vec<Diagnostic>> {
    let entry = checked.sources.entry();
    let (file, original) = (entry.id, entry.text());
    let is_snippet = recheck.options.mode == Mode::Snippet;
    let unfencing = unfencing(checked);
    let text = unfencing.apply(original);
    let split = split::split(&text, is_snippet)?;
    if !split.ours.is_empty() {
        return None;
    }
    let name = match split.sign.language {
        Language::Python => "Python",
        Language::JavaScript => "JavaScript",
    };
    let outcome = match &split.statements {
        Ok(statements) => {
            let subject = Subject {
                text: &text,
                split: &split,
                statements,
                is_snippet,
                runner,
            };
            subject.choose(recheck)
        }
        Err(span) => Err(Obstacle {
            code: Code::UnexpectedToken,
            place: first_line(&text, span.range()),
            message: format!("This is {name}, with a syntax error here"),
            hint: "Mend that, and a fix will translate it. Or write Synoema, where a definition reads `name a b = body`.".to_owned(),
        }),
    };
    let span = |place: Range<usize>| unfencing.origin(span_of(file, place));
    let error = match outcome {
        Ok(assembled) => Diagnostic::error(
            Code::UnexpectedToken,
            span(split.sign.place.clone()),
            format!("This is {name}, not Synoema"),
            "The fixes translate it. Here a definition reads `name a b = body`, and a call `f a b`.",
        )
        .with_fixes(fixes(file, original, &assembled.text)),
        Err(found) => Diagnostic::error(found.code, span(found.place), found.message, found.hint)
            .with_fixability(Fixability::Medium),
    };
    Some(vec![error])
}

fn span_of(file: FileId, range: Range<usize>) -> Span {
    Span::new(file, range.start as u32, range.end as u32)
}

fn first_line(text: &str, range: Range<usize>) -> Range<usize> {
    let line = text.get(range.clone()).and_then(|it| it.lines().next());
    range.start..range.start + line.map_or(0, str::len)
}

/// The lexer's fixes for a Markdown fence, unless code stands above it: then it is in a string.
pub(crate) fn unfencing(checked: &Checked) -> Edits {
    let entry = checked.sources.entry();
    let fence = checked.errors().find_map(|error| {
        let span = error.span.filter(|span| span.file == entry.id)?;
        let is_fence = checked.sources.slice(span).starts_with("```");
        is_fence.then_some((&entry.text()[..span.start as usize], &error.fixes))
    });
    let is_code = |above: &str| ["'''", "\"\"\"", "/*"].iter().any(|it| above.contains(it));
    match fence {
        Some((above, fixes)) if !is_code(above) => Edits::default().with(fixes).unwrap_or_default(),
        _ => Edits::default(),
    }
}

/// The edits that make `new` of `old`.
pub(crate) fn fixes(file: FileId, old: &str, new: &str) -> Vec<Fix> {
    let mut merged: Vec<Fix> = Vec::new();
    for fix in sno_habits::edits(file, 0, old, new) {
        match merged.last_mut() {
            Some(last) if (fix.span.start - last.span.end) as usize <= NEAR_BYTES => {
                last.replacement += &old[last.span.end as usize..fix.span.start as usize];
                last.replacement += &fix.replacement;
                last.span.end = fix.span.end;
            }
            _ => merged.push(fix),
        }
    }
    merged
}

impl Subject<'_> {
    fn language(&self) -> Language {
        self.split.sign.language
    }

    fn first_line(&self, range: Range<usize>) -> Range<usize> {
        first_line(self.text, range)
    }

    fn translate(&self, options: Options) -> Result<Assembled, Obstacle> {
        let setting = Setting {
            is_snippet: self.is_snippet,
        };
        let statements = self.statements.to_vec();
        let translation =
            sno_translate::translate_in(&setting, self.language(), statements, options)?;
        Ok(assemble::assemble(
            self.text,
            self.split,
            translation,
            self.is_snippet,
        ))
    }

    /// The check of a translation that has no errors.
    fn confirm(&self, assembled: &Assembled, recheck: &mut Recheck) -> Result<Checked, Obstacle> {
        let checked = recheck.check_apart(&assembled.text);
        let Some(error) = checked.errors().next() else {
            return Ok(checked);
        };
        debug_assert!(
            error.code == Code::TooComplex || !self.split.ours.is_empty(),
            "a translation does not check: {}\n{}",
            error.message,
            assembled.text
        );
        let source = error
            .span
            .and_then(|it| assembled.source_of(it.start as usize));
        Err(Obstacle {
            code: error.code,
            place: source.map_or(self.split.sign.place.clone(), |it| self.first_line(it)),
            message: format!(
                "The translation of this does not check, so there is no fix: {}",
                error.message
            ),
            hint: "Write it in Synoema, where a definition reads `name a b = body`.".to_owned(),
        })
    }
}
