//! What in a text shows that it is Haskell, since much of it reads as Synoema too.

use super::lexer::{Kind, Token};
use crate::ast::{Literal, Span};

const WORDS: &[&str] = &[
    "where",
    "deriving",
    "otherwise",
    "fromIntegral",
    "mapM_",
    "$",
    "`",
    "import",
    "data",
    "newtype",
    "do",
    "putStrLn",
    "div",
    "quot",
    "divMod",
];

/// What counts only in a text whose `main` prints, and which has Haskell's types.
#[derive(Debug, Default)]
pub(crate) struct Signs {
    /// Syntax that a writer of Synoema seldom borrows.
    pub telling: Option<Span>,
    /// Syntax that many languages have.
    pub common: Option<Span>,
    /// Each name and operator.
    pub words: Vec<(String, Span)>,
    /// A `/` that Synoema may take for a division of Ints.
    pub division: Option<Span>,
}

/// The first word that settles it.
pub(super) fn certain(tokens: &[Token]) -> Option<Span> {
    let signature = tokens.iter().find(|token| token.text == "::");
    if signature.is_none() && looks_like_ours(tokens) {
        return None;
    }
    let word = tokens.iter().find(|token| WORDS.contains(&token.text));
    let spans = signature.into_iter().chain(word).map(|token| token.span);
    spans.min_by_key(|span| span.start)
}

/// `${` is more likely an interpolation than plain text, and `[1 -2]` two elements than one.
fn looks_like_ours(tokens: &[Token]) -> bool {
    let is_our_list = |run: &[Token]| {
        run[0].text == "["
            && run[2].text == "-"
            && run[2].follows_space
            && !run[3].follows_space
            && run[4].text != ".."
    };
    tokens.iter().any(|token| token.text.contains("${")) || tokens.windows(5).any(is_our_list)
}

pub(super) fn signs(tokens: &[Token]) -> Option<Signs> {
    let prints = |run: &[Token]| {
        run[0].text == "main" && run[1].text == "=" && matches!(run[2].text, "print" | "putStr")
    };
    let main = tokens.windows(3).position(prints)?;
    // Haskell's `%` needs an import.
    if looks_like_ours(tokens) || tokens.iter().any(|token| token.text == "%") {
        return None;
    }
    let is_fraction = |token: &Token| matches!(token.kind, Kind::Literal(Literal::Fraction(_)));
    let is_whole = |token: &Token| matches!(token.kind, Kind::Literal(Literal::Whole(_)));
    let call = &tokens[main..];
    let passes_floats = call.iter().any(is_fraction) && !call.iter().any(is_whole);
    let mut signs = Signs::default();
    // The open brackets. That of a comprehension is replaced by its `|`.
    let mut open = Vec::new();
    for run in tokens.windows(3) {
        let (before, token, after) = (&run[0], &run[1], &run[2]);
        let is_telling = match token.text {
            "/=" | "^" | "!!" | "let" => true,
            "." => token.follows_space,
            "|" => open.is_empty(),
            "-" => false,
            _ => token.kind == Kind::Operator && (before.text == "(") != (after.text == ")"),
        };
        let is_common = matches!(token.text, "if" | "True" | "False")
            || token.text == "," && open.last() == Some(&"[");
        if is_telling {
            signs.telling.get_or_insert(token.span);
        }
        if is_common {
            signs.common.get_or_insert(token.span);
        }
        if token.text == "/" && !passes_floats && !is_fraction(before) && !is_fraction(after) {
            signs.division.get_or_insert(token.span);
        }
        if matches!(token.kind, Kind::Lower | Kind::Operator) {
            signs.words.push((token.text.to_owned(), token.span));
        }
        if matches!(token.text, ")" | "]" | "|") {
            open.pop();
        }
        if matches!(token.text, "(" | "[") || token.text == "|" && !is_telling {
            open.push(token.text);
        }
    }
    Some(signs)
}
