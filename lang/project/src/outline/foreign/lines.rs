//! The declarations of a file without a grammar, by how its lines start and are indented.

use super::dialect::{Dialect, Style};
use super::{Found, MAX_DECLARATIONS, line};
use crate::outline::Kind;
use crate::source::IndexedFile;

/// Deeper declarations are left out.
const MAX_NESTING: usize = 16;
/// A signature whose brackets are still open goes on for so many lines at most.
const MAX_HEAD_LINES: u32 = 12;

pub(super) fn declarations(source: &IndexedFile, dialect: &Dialect) -> Vec<Found> {
    let mut found: Vec<Found> = Vec::new();
    // The declarations whose end has not been seen, each with its indentation.
    let mut open: Vec<(usize, usize)> = Vec::new();
    let mut awaited = None;
    let mut is_in_locals = false;
    for number in 1..=source.line_count() {
        let written = source.line(number);
        let code = written.trim();
        if code.is_empty() || is_quoted(code, dialect, &mut awaited) {
            continue;
        }
        let indent = written.len() - written.trim_start().len();
        let start = source.line_range(number).start + indent;
        let goes_on = continues_block(code);
        open.retain(|&(_, own)| own < indent || (own == indent && goes_on));
        for &(place, _) in &open {
            found[place].extent.end = start + code.len();
        }
        if open.len() >= MAX_NESTING || found.len() >= MAX_DECLARATIONS {
            continue;
        }
        if indent == 0 && !code.starts_with(['#', '/']) {
            is_in_locals = dialect.style == Style::Labels && code.starts_with("locals");
        }
        let declared = match is_in_locals {
            true => line::local_value(code),
            false => line::declaration(code, dialect),
        };
        let Some(declared) = declared else {
            continue;
        };
        let holder = open.last().map(|&(place, _)| found[place].kind);
        let is_in_body = matches!(holder, Some(Kind::Function | Kind::Constant | Kind::Field));
        let kind = match declared.kind {
            _ if is_in_body && declared.is_guess => continue,
            Kind::Constant if is_in_body => continue,
            Kind::Constant if matches!(holder, Some(Kind::Type | Kind::Trait | Kind::Impl)) => {
                Kind::Field
            }
            kind => kind,
        };
        let head = start..head_end(source, number);
        open.push((found.len(), indent));
        found.push(Found {
            kind,
            name: declared.name.to_owned(),
            owner: declared.owner.to_owned(),
            name_at: start + (declared.name.as_ptr().addr() - code.as_ptr().addr()),
            extent: start..start + code.len(),
            is_public: !declared.is_private && !declared.name.starts_with('_'),
            is_stub: kind == Kind::Function && code.ends_with(");") && !code.contains("=>"),
            head,
            shown: None,
        });
    }
    found
}

/// Whether a line belongs to the declaration above it, though it is indented no further.
fn continues_block(code: &str) -> bool {
    let word = code
        .split(|c: char| !c.is_alphanumeric() && c != '_')
        .next();
    code.starts_with(['}', ')', ']', '{'])
        || matches!(word, Some("end" | "END" | "rescue" | "ensure" | "BEGIN"))
        || matches!(code, "public:" | "protected:" | "private:")
}

/// Whether a line lies in a long comment or string. `awaited` is the mark that will close one.
fn is_quoted(code: &str, dialect: &Dialect, awaited: &mut Option<&'static str>) -> bool {
    if let Some(close) = *awaited {
        if code.contains(close) {
            *awaited = None;
        }
        return true;
    }
    let comments = [
        ("/*", "*/"),
        ("=begin", "=end"),
        ("--[[", "]]"),
        ("{-", "-}"),
    ];
    for (open, close) in comments {
        // In a shell's `case`, `/*)` is a pattern.
        if code.starts_with(open) && dialect.style != Style::Shell {
            if !code.contains(close) {
                *awaited = Some(close);
            }
            return true;
        }
    }
    if code.matches("\"\"\"").count() == 1 && !code.starts_with(['/', '#']) {
        *awaited = Some("\"\"\"");
    }
    false
}

/// Before the body, on the first line that leaves no bracket open.
fn head_end(source: &IndexedFile, first: u32) -> usize {
    let mut depth = 0;
    let last = source.line_count().min(first + MAX_HEAD_LINES);
    for number in first..=last {
        let (start, text) = (source.line_range(number).start, source.line(number));
        for (at, byte) in text.bytes().enumerate() {
            match byte {
                b'(' => depth += 1,
                b')' => depth -= 1,
                b'{' if depth <= 0 => return start + at,
                _ => {}
            }
        }
        if depth <= 0 {
            return start + text.len();
        }
    }
    source.line_range(first).end
}
