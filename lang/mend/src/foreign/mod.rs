//! Gives a file in Python or JavaScript one error, whose fixes translate all of it.
//!
//! A later round would see only Synoema, and might make it check by changing what it means. So a
//! translation is offered whole, once it checks and runs, or else not at all.

mod annotations;
mod assemble;
mod border;
mod choice;
mod evidence;
mod items;
mod split;

use std::ops::Range;

use sno_syntax::{Code, Diagnostic, FileId, Fix, Fixability, Span};
use sno_translate::Options;
use sno_translate::ast::{Language, Stmt};
use sno_translate::refusal::Refusal;
use sno_types::{Checked, Mode};

use crate::recheck::{Edits, Recheck};
use assemble::Assembled;
use border::Border;
pub use choice::{Cause, Ending, Runner};
use split::{Split, holder};

/// Changes that lie closer than this are one fix, since each fix costs about as much to state.
const NEAR_BYTES: usize = 120;

/// A file that is to be translated.
struct Subject<'a> {
    file: FileId,
    /// Without any Markdown around it.
    text: &'a str,
    split: &'a Split,
    statements: &'a [Stmt],
    is_snippet: bool,
    runner: Option<Runner<'a>>,
}

/// Why a file gets no translation, or none yet.
type Errors = Vec<Diagnostic>;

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
    let subject = Subject {
        file,
        text: &text,
        split: &split,
        statements: split.statements.as_deref().unwrap_or_default(),
        is_snippet,
        runner,
    };
    let name = subject.language_name();
    let outcome = match split.statements {
        Ok(_) => (subject.border(recheck)).and_then(|border| subject.choose(&border, recheck)),
        Err(span) => Err(subject.syntax_error(span.range())),
    };
    let mut errors = match outcome {
        Ok(assembled) => {
            let error = Diagnostic::error(
                Code::UnexpectedToken,
                unfencing.origin(subject.span(split.sign.place.clone())),
                format!("This is {name}, not Synoema"),
                "The fixes translate it. Here a definition reads `name a b = body`, and a call `f a b`.",
            );
            return Some(vec![error.with_fixes(fixes(
                file,
                original,
                &assembled.text,
            ))]);
        }
        Err(errors) => match split.doubt {
            Some(span) if errors.iter().any(|it| it.fixes.is_empty()) => {
                subject.syntax_error(span.range())
            }
            _ => errors,
        },
    };
    for error in &mut errors {
        let fixes = error.fixes.iter_mut().map(|fix| &mut fix.span);
        for span in fixes
            .chain(&mut error.span)
            .filter(|span| span.file == file)
        {
            *span = unfencing.origin(*span);
        }
    }
    Some(errors)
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
        Some((above, fixes)) if !is_code(above) => Edits::in_order(fixes.clone()),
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

    fn language_name(&self) -> &'static str {
        match self.language() {
            Language::Python => "Python",
            Language::JavaScript => "JavaScript",
        }
    }

    fn span(&self, range: Range<usize>) -> Span {
        Span::new(self.file, range.start as u32, range.end as u32)
    }

    fn first_line(&self, range: Range<usize>) -> Range<usize> {
        let line = self
            .text
            .get(range.clone())
            .and_then(|it| it.lines().next());
        range.start..range.start + line.map_or(0, str::len)
    }

    fn obstacle(&self, code: Code, place: Range<usize>, message: String, hint: &str) -> Errors {
        let error = Diagnostic::error(code, self.span(place), message, hint);
        vec![error.with_fixability(Fixability::Medium)]
    }

    fn syntax_error(&self, place: Range<usize>) -> Errors {
        self.obstacle(
            Code::UnexpectedToken,
            self.first_line(place),
            format!("This is {}, with a syntax error here", self.language_name()),
            "Mend that, and a fix will translate it. Or write Synoema, where a definition reads `name a b = body`.",
        )
    }

    fn refused(&self, refusal: Refusal) -> Errors {
        let code = match refusal.is_undefined {
            true => Code::UnboundVariable,
            false => Code::UnexpectedToken,
        };
        let place = self.first_line(refusal.span.range());
        if let Some((written, meant)) = refusal.respelling.map(|names| *names)
            && self.text[place.clone()].starts_with(&written)
        {
            let span = self.span(place.start..place.start + written.len());
            let error = Diagnostic::error(code, span, refusal.message, refusal.hint);
            return vec![error.with_did_you_mean(&meant).with_fix(span, &meant)];
        }
        self.obstacle(code, place, refusal.message, &refusal.hint)
    }

    fn translate(&self, border: &Border, options: Options) -> Result<Assembled, Errors> {
        let statements = self.statements.to_vec();
        let translation =
            sno_translate::translate_in(&border.setting, self.language(), statements, options);
        let translation = translation.map_err(|refusal| self.refused(refusal))?;
        Ok(self.assemble(border, translation))
    }

    /// The check of a translation that has no errors.
    fn confirm(&self, assembled: &Assembled, recheck: &mut Recheck) -> Result<Checked, Errors> {
        let checked = recheck.check_apart(&assembled.text);
        let Some(error) = checked.errors().next() else {
            return Ok(checked);
        };
        debug_assert!(
            error.code == Code::TooComplex || assembled.meets_ours,
            "a translation does not check: {}\n{}",
            error.message,
            assembled.text
        );
        let span = error.span.filter(|span| span.file == self.file);
        let source = span.and_then(|span| assembled.source_of(span.start as usize));
        if !source
            .as_ref()
            .is_some_and(|it| self.split.ours.contains(it))
        {
            return Err(self.unchecked(Some(error), source));
        }
        // Ours does not fit what the translation gives, and can be mended meanwhile.
        let errors = crate::trial::suggest(&checked, recheck);
        let origin = |span: Span| Some(self.span(assembled.kept_source_of(span.range())?));
        let errors = errors.iter().filter(|error| error.is_error());
        let errors: Errors = errors
            .filter_map(|error| self.moved(error, &origin))
            .collect();
        match errors.is_empty() {
            true => Err(self.unchecked(Some(error), source)),
            false => Err(errors),
        }
    }

    fn unchecked(&self, error: Option<&Diagnostic>, source: Option<Range<usize>>) -> Errors {
        let (code, cause) = error.map_or((Code::TypeError, ""), |it| (it.code, &it.message));
        self.obstacle(
            code,
            self.first_line(source.unwrap_or(self.split.sign.place.clone())),
            format!("This does not check after translation, so there is no fix: {cause}"),
            "Write it in Synoema, where a definition reads `name a b = body`.",
        )
    }

    /// An error of another text, if it is about ours. It keeps its fixes if they all are.
    fn moved(
        &self,
        error: &Diagnostic,
        origin: &dyn Fn(Span) -> Option<Span>,
    ) -> Option<Diagnostic> {
        let mut error = error.clone();
        let Some(span) = error.span.filter(|span| span.file == self.file) else {
            return Some(error);
        };
        let in_ours = |span: Span| {
            let span = origin(span)?;
            let last = span.end.saturating_sub(1).max(span.start) as usize;
            let ours = &self.split.ours;
            let first = holder(ours, span.start as usize)
                .or(holder(ours, (span.start as usize).wrapping_sub(1)))?;
            (last <= first.end).then_some(span)
        };
        error.span = Some(in_ours(span)?);
        let moved = |fix: &Fix| {
            // A definition that the library lacks is added at one end of the file.
            let added = || match origin(fix.span).filter(|_| fix.span.is_empty())? {
                span if span.start == 0 => Some(self.span(0..0)),
                span => Some(Span {
                    start: span.end,
                    ..span
                }),
            };
            Some(Fix::new(
                in_ours(fix.span).or_else(added)?,
                &fix.replacement,
            ))
        };
        error.fixes = error
            .fixes
            .iter()
            .map(moved)
            .collect::<Option<_>>()
            .unwrap_or_default();
        Some(error)
    }
}
