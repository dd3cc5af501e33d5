//! Runs tree-sitter within bounds, and shows each node to its language's reader.
//!
//! The grammars' own tags queries are not used: they miss constants, aliases and much else, and
//! compiling one takes longer than parsing most files.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use rustc_hash::FxHashSet;
use tree_sitter::{Language, Node, ParseOptions, ParseState, Parser, Tree};

use super::{Found, MAX_DECLARATIONS, c, component, go, java, python, script};
use crate::outline::Kind;

/// A tree is not counted against a call's memory, and takes up to 200 times the size of its text.
const MAX_PARSED_BYTES: usize = 512 << 10;
const MAX_OPEN_BRACKETS: usize = 2000;
/// Recovering from errors can take quadratic time.
const MAX_PARSE_TIME: Duration = Duration::from_secs(2);
/// Each declaration that an error hides is looked up in the tree, which may be one long list.
const MAX_MISSED: usize = 1000;
/// Deeper nodes are not visited.
const MAX_DEPTH: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Grammar {
    C,
    Cpp,
    /// Markup with script blocks.
    Component,
    Go,
    Java,
    JavaScript,
    Python,
    Tsx,
    TypeScript,
}

type Visit = for<'t> fn(&mut Reader<'t>, Node<'t>) -> Option<()>;

/// The declarations, and where the first syntax error is. `None` if the text is beyond the bounds.
/// `by_lines` makes up for what an error hides.
pub(super) fn read(
    text: &str,
    grammar: Grammar,
    by_lines: impl FnOnce() -> Vec<Found>,
) -> Option<(Vec<Found>, Option<usize>)> {
    if text.len() > MAX_PARSED_BYTES || nests_too_deeply(text) {
        return None;
    }
    let (language, visit): (_, Visit) = match grammar {
        Grammar::C => (tree_sitter_c::LANGUAGE, c::visit),
        Grammar::Cpp => (tree_sitter_cpp::LANGUAGE, c::visit),
        Grammar::Go => (tree_sitter_go::LANGUAGE, go::visit),
        Grammar::Java => (tree_sitter_java::LANGUAGE, java::visit),
        Grammar::JavaScript => (tree_sitter_javascript::LANGUAGE, script::visit),
        Grammar::Python if python::is_indented_too_far(text) => return None,
        Grammar::Python => (tree_sitter_python::LANGUAGE, python::visit),
        Grammar::Tsx => (tree_sitter_typescript::LANGUAGE_TSX, script::visit),
        Grammar::TypeScript => (tree_sitter_typescript::LANGUAGE_TYPESCRIPT, script::visit),
        Grammar::Component => {
            let (scripts, grammar) = component::scripts(text);
            return read(&scripts, grammar, by_lines);
        }
    };
    let parsed = match grammar {
        Grammar::C | Grammar::Cpp => &c::without_lone_macros(text),
        _ => text,
    };
    let tree = parse(parsed, &language.into())?;
    let mut reader = Reader {
        text,
        above: Vec::new(),
        found: Vec::new(),
    };
    reader.walk(&tree, visit);
    let (root, mut found) = (tree.root_node(), reader.found);
    if !root.has_error() {
        return Some((found, None));
    }
    let known: FxHashSet<usize> = found.iter().map(|it| it.name_at).collect();
    let is_missed = |it: &Found| {
        let is_major = matches!(
            it.kind,
            Kind::Function | Kind::Type | Kind::Trait | Kind::Macro
        );
        is_major && !known.contains(&it.name_at)
    };
    let missed = by_lines().into_iter().filter(is_missed).take(MAX_MISSED);
    found.extend(missed.filter(|it| is_code(root, it.name_at)));
    Some((found, Some(first_flaw(root))))
}

/// The parser keeps every reading of each open bracket, which for `a<a<a<` takes kilobytes a byte.
/// Strings and comments are not told from code, so the bound is far above what code needs.
fn nests_too_deeply(text: &str) -> bool {
    let (mut brackets, mut angles) = (0_usize, 0_usize);
    text.bytes().any(|byte| {
        match byte {
            b'(' | b'[' | b'{' => brackets += 1,
            b')' | b']' | b'}' => brackets = brackets.saturating_sub(1),
            b'<' => angles += 1,
            b'>' => angles = angles.saturating_sub(1),
            b';' | b':' | b'=' => angles = 0,
            _ => {}
        }
        brackets + angles > MAX_OPEN_BRACKETS
    })
}

fn parse(text: &str, language: &Language) -> Option<Tree> {
    let mut parser = Parser::new();
    parser.set_language(language).ok()?;
    let started = Instant::now();
    let mut exceeded = None;
    let mut progress = |_: &ParseState| {
        // Being stopped unwinds, which must not happen through the parser's C.
        exceeded = sno_budget::catch(|| ()).err();
        if exceeded.is_some() || started.elapsed() > MAX_PARSE_TIME {
            return ControlFlow::Break(());
        }
        ControlFlow::Continue(())
    };
    let mut input = |at: usize, _| text.as_bytes().get(at..).unwrap_or_default();
    let options = ParseOptions::new().progress_callback(&mut progress);
    let tree = parser.parse_with_options(&mut input, None, Some(options));
    if let Some(stop) = exceeded {
        stop.resume();
    }
    tree
}

fn is_code(root: Node, at: usize) -> bool {
    sno_budget::check_now();
    let node = root.descendant_for_byte_range(at, at + 1);
    node.is_some_and(|it| !it.kind().contains("comment") && !it.kind().contains("string"))
}

fn first_flaw(mut node: Node) -> usize {
    loop {
        sno_budget::checkpoint();
        let flawed = node.children(&mut node.walk()).find(Node::has_error);
        match flawed {
            Some(child) => node = child,
            None => return node.start_byte(),
        }
    }
}

pub(super) struct Reader<'t> {
    text: &'t str,
    /// The nodes around the one that is visited, the outermost first.
    above: Vec<Node<'t>>,
    found: Vec<Found>,
}

impl<'t> Reader<'t> {
    fn walk(&mut self, tree: &'t Tree, visit: Visit) {
        let mut cursor = tree.walk();
        while self.found.len() < MAX_DECLARATIONS {
            sno_budget::checkpoint();
            let node = cursor.node();
            if self.above.len() < MAX_DEPTH && cursor.goto_first_child() {
                visit(self, node);
                self.above.push(node);
                continue;
            }
            while !cursor.goto_next_sibling() {
                if !cursor.goto_parent() {
                    return;
                }
                self.above.pop();
            }
        }
    }

    pub fn text(&self, node: Node) -> &'t str {
        self.text.get(node.byte_range()).unwrap_or_default()
    }

    /// The innermost first.
    pub fn ancestors(&self) -> impl Iterator<Item = Node<'t>> {
        self.above.iter().rev().copied()
    }

    pub fn parent_kind(&self) -> &'t str {
        self.above.last().map_or("", Node::kind)
    }

    /// The innermost node around this one that is of one of these kinds.
    pub fn nearest(&self, kinds: &[&str]) -> Option<Node<'t>> {
        self.ancestors().find(|it| kinds.contains(&it.kind()))
    }

    /// The node, or the outermost of the `wrappers` that lie directly around it.
    pub fn wrapped(&self, node: Node<'t>, wrappers: &[&str]) -> Node<'t> {
        let around = self.ancestors();
        let wrapping = around.take_while(|it| wrappers.contains(&it.kind()));
        wrapping.last().unwrap_or(node)
    }

    /// Notes a public declaration. Its signature starts on the line of its name, which leaves
    /// decorators out, and ends before `body`.
    pub fn add(&mut self, kind: Kind, name: Node, whole: Node, body: Option<Node>) -> &mut Found {
        const LONGEST_PREFIX: usize = 200;
        sno_budget::checkpoint();
        let name_at = name.start_byte();
        let line_start = name_at.saturating_sub(name.start_position().column);
        let mut start = line_start.max(whole.start_byte());
        if start + LONGEST_PREFIX < name_at {
            start = name_at;
        }
        let place = self.found.len();
        self.found.push(Found {
            kind,
            name: self.text(name).to_owned(),
            name_at,
            extent: whole.byte_range(),
            head: start..body.map_or(whole.end_byte(), |it| it.start_byte()),
            is_public: true,
            ..Found::default()
        });
        &mut self.found[place]
    }
}

pub(super) fn field<'t>(node: Node<'t>, name: &str) -> Option<Node<'t>> {
    node.child_by_field_name(name)
}

pub(super) fn fields<'t>(node: Node<'t>, name: &str) -> Vec<Node<'t>> {
    let mut cursor = node.walk();
    let all = node.children_by_field_name(name, &mut cursor);
    all.filter(Node::is_named).take(MAX_DECLARATIONS).collect()
}

pub(super) fn children(node: Node) -> Vec<Node> {
    let mut cursor = node.walk();
    let all = node.named_children(&mut cursor);
    all.take(MAX_DECLARATIONS).collect()
}
