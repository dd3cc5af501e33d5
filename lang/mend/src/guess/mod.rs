//! Guesses at what a writer meant. Each is a known habit, and none drops or invents anything.

mod grouping;
mod library;
mod names;
pub(crate) mod numbers;
pub(crate) mod quotes;
mod strings;
mod types;
mod uncalled;
mod values;

use sno_syntax::ast::ExprKind;
use sno_syntax::{Fix, Span};
use sno_types::Shape;

use crate::tree::Tree;
pub(crate) use library::namesake_type;
pub(crate) use names::for_name;
pub(crate) use types::Types;

/// The longest code that a hint quotes.
const QUOTED_CHARS: usize = 80;

pub(super) struct Guess {
    pub fixes: Vec<Fix>,
    /// If empty, the error keeps its own.
    pub hint: String,
    /// What `did_you_mean` becomes. If empty, it is cleared.
    pub name: Option<String>,
    pub proof: Proof,
    /// The literals are at fault then, wherever the types met.
    pub is_about_quotes: bool,
    /// The error moves to what its first fix replaces.
    pub is_at_fault: bool,
}

/// What the check of a guess has to show.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Proof {
    /// Nothing: the text can have no other meaning.
    None,
    /// No error at the same place.
    Local,
    /// Fewer errors in the whole program.
    Whole,
}

/// Lists of guesses, from the likeliest on. Those in one list exclude each other.
pub(super) type Guesses = Vec<Vec<Guess>>;

impl Guess {
    pub fn new(fixes: Vec<Fix>, hint: impl Into<String>) -> Guess {
        sno_budget::checkpoint();
        Guess {
            fixes,
            hint: hint.into(),
            name: None,
            proof: Proof::Whole,
            is_about_quotes: false,
            is_at_fault: false,
        }
    }

    /// A guess whose hint gives `reason`, and then says what to write.
    fn writing(tree: &Tree, fixes: Vec<Fix>, reason: &str) -> Guess {
        let quote = |text: &str| {
            let start: String = text
                .chars()
                .take_while(|c| !c.is_control())
                .take(QUOTED_CHARS)
                .collect();
            if start.len() < text.len() {
                start + " ..."
            } else {
                start
            }
        };
        let each = |fix: &Fix| {
            format!(
                "`{}` for `{}`",
                quote(&fix.replacement),
                quote(tree.slice(fix.span))
            )
        };
        let mut edits: Vec<String> = fixes.iter().take(3).map(each).collect();
        edits.dedup();
        let more = if fixes.len() > 3 { " and so on" } else { "" };
        Guess::new(fixes, format!("{reason} Write {}{more}.", edits.join(", ")))
    }

    pub fn proved_by(self, proof: Proof) -> Guess {
        Guess { proof, ..self }
    }
}

/// What the checker's own fix has to show. `+` after a string literal can only be meant to join.
pub(super) fn proof_of_own(tree: &Tree, fixes: &[Fix]) -> Proof {
    match fixes {
        [fix]
            if fix.replacement == "++"
                && tree.text[..fix.span.start as usize]
                    .trim_end()
                    .ends_with('"') =>
        {
            Proof::None
        }
        _ => Proof::Whole,
    }
}

/// Guesses about the expression that is blamed, and the few around it.
pub(super) fn for_types(tree: &Tree, types: Types, span: Span) -> Guesses {
    let Some(blamed) = tree.at(span).filter(|&node| tree.is_small(node)) else {
        return Vec::new();
    };
    let mut guesses = uncalled::guesses(tree, blamed, types);
    guesses.extend(
        tree.around(blamed)
            .flat_map(|node| grouping::guesses(tree, node)),
    );
    guesses.extend(
        tree.around(blamed)
            .flat_map(|node| library::guesses(tree, node, types)),
    );
    guesses.extend(
        numbers::conversions(tree, blamed, types)
            .into_iter()
            .map(|guess| vec![guess]),
    );
    guesses.extend(values::guesses(tree, blamed, types));
    if matches!(types.mismatch(), (Shape::List(_), Shape::String)) {
        guesses.extend(
            strings::as_argument(tree, blamed)
                .into_iter()
                .map(|guess| vec![guess]),
        );
    }
    guesses
}

/// Guesses about the rest of the definition, and those that it mentions. Inference blames the
/// place where two uses meet, which may be far from the one that is wrong.
pub(super) fn far_from(tree: &Tree, types: Types, span: Span) -> Guesses {
    const MAX_NODES: usize = 2_000;
    let Some(blamed) = tree.at(span).or_else(|| {
        tree.nodes
            .iter()
            .position(|node| node.expr.span.start >= span.start)
    }) else {
        return Vec::new();
    };

    let mut guesses = Vec::new();
    for (position, owner) in tree.owners(blamed).iter().enumerate() {
        let nodes: Vec<usize> = (0..tree.nodes.len())
            .filter(|&node| tree.nodes[node].owner == *owner && tree.is_small(node))
            .take(MAX_NODES)
            .collect();
        guesses.extend(nodes.iter().map(|&node| grouping::cons_in_yes(tree, node)));
        let mut singles = values::in_definition(tree, &nodes, types, position > 0);
        if types.hold(&Shape::String) {
            singles.splice(..0, strings::on_strings(tree, &nodes));
        }
        if types.hold(&Shape::Float) && types.hold(&Shape::Int) {
            singles.extend(numbers::in_definition(tree, &nodes));
        }
        singles.extend(library::everywhere(tree, &nodes, types));
        guesses.extend(singles.into_iter().map(|guess| vec![guess]));
        let lists = nodes
            .iter()
            .filter(|&&node| matches!(tree.nodes[node].expr.kind, ExprKind::List(_)));
        guesses.extend(lists.flat_map(|&node| grouping::guesses(tree, node)));
    }
    if types.hold(&Shape::String) && types.hold_list() {
        guesses.push(
            strings::as_char_lists(tree, tree.nodes[blamed].owner)
                .into_iter()
                .collect(),
        );
    }
    guesses
}
