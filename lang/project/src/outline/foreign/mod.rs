//! The outline of a file in another language: through tree-sitter, or else by its lines.

mod c;
mod component;
mod dialect;
mod go;
mod java;
mod line;
mod lines;
mod python;
mod script;
mod tree;

use std::cmp::Reverse;
use std::ops::Range;

use super::{Item, Kind, Outline, SIGNATURE_BYTES};
use crate::source::{IndexedFile, one_line};
pub use dialect::Dialect;
use tree::Grammar;

/// The rest of a file's declarations are left out.
const MAX_DECLARATIONS: usize = 30_000;
const MAX_NAME_BYTES: usize = 200;
/// A variable's signature shows the start of its value.
const VARIABLE_BYTES: usize = 80;
/// A large file whose lines are longer than this on average is minified, and declares nothing of use.
const MINIFIED_LINE_BYTES: usize = 1000;
const MINIFIED_FILE_BYTES: usize = 20_000;

/// A declaration, by its bytes.
#[derive(Default)]
struct Found {
    kind: Kind,
    name: String,
    owner: String,
    name_at: usize,
    /// With its decorators and its body.
    extent: Range<usize>,
    /// What its signature shows.
    head: Range<usize>,
    /// The signature, where no one stretch of the text would do.
    shown: Option<String>,
    is_public: bool,
    is_stub: bool,
}

pub(super) fn outline(source: &IndexedFile, dialect: &Dialect) -> Outline {
    let (text, lines) = (source.text(), source.line_count() as usize);
    if text.len() > MINIFIED_FILE_BYTES.max(lines * MINIFIED_LINE_BYTES) {
        return Outline::default();
    }
    let by_lines = || lines::declarations(source, dialect);
    let parsed = dialect
        .grammar
        .and_then(|it| tree::read(text, it, by_lines));
    let (found, flaw) = parsed.unwrap_or_else(|| (by_lines(), None));
    let mut outline = nested(source, found);
    outline.tests = source.test_count();
    // Macros make sound C look broken.
    if !matches!(dialect.grammar, Some(Grammar::C | Grammar::Cpp)) {
        let problem = |at| {
            format!(
                "line {}, or syntax that snod does not know",
                source.line_at(at)
            )
        };
        outline.problem = flaw.map(problem);
    }
    outline
}

/// Gives each declaration the one that holds it.
fn nested(source: &IndexedFile, mut found: Vec<Found>) -> Outline {
    found.retain(|it| (1..=MAX_NAME_BYTES).contains(&it.name.len()) && it.name != "_");
    found.sort_by_key(|it| (it.extent.start, Reverse(it.extent.end)));
    let mut outline = Outline::default();
    let mut open: Vec<(usize, Range<usize>)> = Vec::new();
    for it in found {
        let holds = |outer: &Range<usize>| outer.end >= it.extent.end && *outer != it.extent;
        while open.last().is_some_and(|(_, outer)| !holds(outer)) {
            open.pop();
        }
        let line = source.line_at(it.name_at);
        let place = outline.add(Item {
            kind: it.kind,
            signature: signature(source.text(), &it),
            name: it.name,
            owner: it.owner,
            line,
            lines_above: line.saturating_sub(source.line_at(it.extent.start)),
            end_line: source.line_at(it.extent.end.saturating_sub(1)).max(line),
            is_public: it.is_public,
            is_stub: it.is_stub,
            parent: open.last().map(|(place, _)| *place),
            ..Item::default()
        });
        if it.kind != Kind::Field {
            open.push((place, it.extent));
        }
    }
    outline
}

/// On one line, without comments and the mark that opens the body.
fn signature(text: &str, found: &Found) -> String {
    let head = found.shown.as_deref().or(text.get(found.head.clone()));
    let head = head.unwrap_or(&found.name);
    let head = &head[..head.floor_char_boundary(8 * SIGNATURE_BYTES)];
    let is_variable = matches!(found.kind, Kind::Constant | Kind::Field | Kind::Macro);
    let (most_lines, most_bytes) = match is_variable {
        true => (1, VARIABLE_BYTES),
        false => (usize::MAX, SIGNATURE_BYTES),
    };
    let code = head.lines().take(most_lines).map(|line| {
        let comments = ["  #", " # ", " //"].map(|mark| line.find(mark));
        line[..comments.into_iter().flatten().min().unwrap_or(line.len())].trim()
    });
    let mut joined = code.collect::<Vec<_>>().join(" ");
    while let Some((before, rest)) = joined.split_once("/*")
        && let Some((_, after)) = rest.split_once("*/")
    {
        joined = format!("{before}{after}");
    }
    let joined = joined.replace("( ", "(").replace(", )", ")");
    let joined = joined.replace(" )", ")");
    let bare = joined.trim_end_matches([' ', '{', '[', '(', ':', ';', ',', '=', '\\']);
    one_line(bare, most_bytes)
}

/// Goes by how lines start, so that counting a project's tests parses nothing.
pub(crate) fn count_tests(source: &IndexedFile) -> usize {
    const STARTS: &[&str] = &[
        "def test",
        "async def test",
        "func Test",
        "func test",
        "public function test",
        "it(",
        "it.each",
        "it '",
        "it \"",
        "test(",
        "test.each",
        "test \"",
        "TEST(",
        "TEST_F(",
        "TEST_P(",
        "TEST_CASE(",
        "@Test",
        "@ParameterizedTest",
        "[Fact",
        "[Theory",
        "[Test]",
        "[TestMethod",
    ];
    const LOOKALIKES: &[&str] = &["func TestMain(", "@TestInstance", "@TestMethodOrder"];
    let is_test = |line: &&str| {
        let starts = |marks: &[&str]| marks.iter().any(|mark| line.starts_with(mark));
        line.starts_with(['d', 'a', 'f', 'p', 'i', 't', 'T', '@', '['])
            && starts(STARTS)
            && !starts(LOOKALIKES)
    };
    source.lines().map(str::trim_start).filter(is_test).count()
}

#[cfg(test)]
mod tests;
