//! The texts that a program with no engine carries, so that its errors read as those of `sno run`.
//!
//! `system_fail` in the library puts them together. Fields are separated by NUL.

use sno_exec::{Failure, Stop};
use sno_std::host::SIMULATED_PINS_NOTE;
use sno_std::table::SystemText;
use sno_syntax::{Code, Diagnostic, Origin, Span};

use crate::explain::ErrorContext;
use crate::hints;

pub(crate) struct Wording<'a> {
    pub context: ErrorContext<'a>,
    /// What to call the entry file.
    pub name: &'a str,
}

impl Wording<'_> {
    /// The place's quoted text, the lines between an error's message and its hint, and the
    /// further line of a failed match.
    pub fn site(&self, span: Span) -> String {
        let quote = self.context.quote(span).replace('\0', " ");
        let between = |error: &Diagnostic| {
            let text = self.rendered(error);
            let start = text.find('\n').map_or(0, |end| end + 1);
            text[start..text.rfind("= help").unwrap_or(text.len())].to_owned()
        };
        let error = Diagnostic::error(Code::NoMatch, span, "-", "-");
        let excerpt = between(&error);
        let missing = self.context.missing_cases(span);
        let noted = missing.map(|warning| between(&error.with_note(&warning.message)));
        let note = noted
            .as_ref()
            .and_then(|noted| noted.strip_prefix(&excerpt));
        [&quote, &excerpt, note.unwrap_or("")].join("\0")
    }

    pub fn text(&self, topic: SystemText) -> String {
        let limit = |stop| self.rendered(&self.context.explain(stop)) + "\n";
        match topic {
            SystemText::MemoryLimit => limit(Stop::MemoryLimit),
            SystemText::StackOverflow => limit(Stop::StackOverflow),
            SystemText::OutputClosed => limit(Stop::OutputClosed),
            SystemText::SimulatedPins => SIMULATED_PINS_NOTE.to_owned(),
            SystemText::Hints => self.hints(),
        }
    }

    /// The code and the hint of each failure, in the order of their numbers.
    fn hints(&self) -> String {
        let fields = Failure::ALL.iter().flat_map(|&failure| {
            let hint = hints::template(failure, &self.context.job.access);
            [hints::failure_code(failure).as_str(), hint.unwrap_or("")]
        });
        fields.collect::<Vec<_>>().join("\0")
    }

    fn rendered(&self, error: &Diagnostic) -> String {
        let sources = &self.context.checked.sources;
        let report = sources.report(error);
        let file = error.span.map(|span| sources.file(span.file));
        let name = match &report.source_origin {
            Origin::User => self.name,
            Origin::Import(path) => path,
            Origin::Prelude => "<library>",
        };
        report.render(name, file, false).trim_end().to_owned()
    }
}
