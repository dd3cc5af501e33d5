//! Shows a report to a person: the source line, with the span marked.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use crate::{Location, Report, Severity, SourceFile, stack_lines};

/// How many characters of a line are shown on each side of the span's start.
const CONTEXT_CHARS: usize = 60;

/// How many lines of a span are shown.
const MAX_LINES: u32 = 4;

impl Report {
    /// Renders the report, without a final newline. `source` is the file that the span lies in;
    /// without it only the position is given.
    pub fn render(&self, path: &str, source: Option<&SourceFile>, colour: bool) -> String {
        let level = match self.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
        };
        let mut group = Group::with_title(level.primary_title(&self.message).id(self.code_name()));
        if let Some(span) = self.span {
            let origin = annotate_snippets::Origin::path(path)
                .line(span.line as usize)
                .char_column(span.col as usize);
            group = match source.map(|source| Excerpt::new(source, span)) {
                None => group.element(origin),
                // The renderer works the column out from the text, which a cut would falsify.
                Some(excerpt) if excerpt.is_cut => {
                    group.element(origin).element(excerpt.snippet(span))
                }
                Some(excerpt) => group.element(excerpt.snippet(span).path(path)),
            };
        }
        let notes = self
            .notes
            .iter()
            .map(|note| Level::NOTE.message(printable(note)));
        let calls = stack_lines(&self.stack);
        if !calls.is_empty() {
            let stack = Level::NOTE.with_name("stack");
            group = group.element(stack.message(printable(&calls.join("\n"))));
        }
        let group = group
            .elements(notes)
            .element(Level::HELP.message(printable(&self.llm_hint)));
        let renderer = if colour {
            Renderer::styled()
        } else {
            Renderer::plain()
        };
        renderer.render(&[group])
    }
}

/// Notes may quote a program's own text, which must not drive the terminal.
fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\n', "\u{FFFD}")
}

/// The lines under a span, each cut to a readable length.
struct Excerpt {
    text: String,
    marked: Range<usize>,
    is_cut: bool,
}

impl Excerpt {
    fn new(source: &SourceFile, span: Location) -> Excerpt {
        let offset = |text: &str, chars: usize| {
            text.char_indices()
                .nth(chars)
                .map_or(text.len(), |(at, _)| at)
        };
        let before = span.col.saturating_sub(1) as usize;
        let skipped = if before > 2 * CONTEXT_CHARS {
            before - CONTEXT_CHARS
        } else {
            0
        };
        let mut text = String::from(if skipped > 0 { "..." } else { "" });
        let mut marked = 0..0;
        for number in span.line
            ..=span
                .end_line
                .clamp(span.line, span.line.saturating_add(MAX_LINES - 1))
        {
            let skipped = if number == span.line { skipped } else { 0 };
            let line = source.line(number);
            let line = &line[offset(line, skipped)..];
            let shown = &line[..offset(line, 3 * CONTEXT_CHARS)];
            if number == span.line {
                marked.start = text.len() + offset(shown, before - skipped);
            }
            let end = if number == span.end_line {
                (span.end_col as usize).saturating_sub(1 + skipped)
            } else {
                usize::MAX
            };
            marked.end = (text.len() + offset(shown, end)).max(marked.start);
            text.push_str(shown);
            text.push_str(if shown.len() < line.len() {
                "...\n"
            } else {
                "\n"
            });
        }
        Excerpt {
            text,
            marked,
            is_cut: skipped > 0,
        }
    }

    fn snippet(self, span: Location) -> Snippet<'static, annotate_snippets::Annotation<'static>> {
        let mark = AnnotationKind::Primary.span(self.marked);
        Snippet::source(self.text)
            .line_start(span.line as usize)
            .annotation(mark)
    }
}
