//! Whether a space stands between two tokens on a line.

use sno_syntax::token::{Kind, Token};

/// Whether a space comes before token `index`, which does not start a line.
pub(crate) fn wants_space(tokens: &[Token], index: usize) -> bool {
    use Kind::*;
    let (left, right) = (tokens[index - 1], tokens[index]);
    let opens_scope = |brace: usize| brace > 0 && tokens[brace - 1].kind == Scope;
    match (left.kind, right.kind) {
        // `{-` and `--` would start comments.
        (OpenBrace | Kind::MINUS, Kind::MINUS) => true,
        (OpenBrace, _) => opens_scope(index - 1),
        (_, CloseBrace) => right.partner.is_some_and(|open| opens_scope(open as usize)),
        (OpenParen | OpenBracket | StrOpen | StrMiddle, _) => false,
        (_, CloseParen | CloseBracket | StrClose | StrMiddle | Comma | Kind::SEMICOLON) => false,
        (_, Format) => false,
        (Kind::COLON, _) if may_start_format(tokens, index - 1) => right.spaced,
        (_, Kind::COLON) if may_start_format(tokens, index) => right.spaced,
        (Dot | DotDot | Ellipsis | Backslash, _) | (_, Dot | DotDot) => false,
        (Kind::MINUS, _) => !is_sign(tokens, index - 1),
        (Kind::COLON, _) => !is_tight_cons(tokens, index - 1),
        (_, Kind::COLON) => !is_tight_cons(tokens, index),
        _ => true,
    }
}

/// Whether the `-` at `index` belongs to what follows it. After an atom or at the start of a
/// line, the writer's spacing decides: `[1 -2]` has two elements.
fn is_sign(tokens: &[Token], index: usize) -> bool {
    let minus = tokens[index];
    if minus.starts_line || tokens[index - 1].kind.ends_atom() {
        minus.spaced && !tokens[index + 1].spaced
    } else {
        true
    }
}

/// Whether the `:` at `index` is that of `${n:x}`, where spaces decide between a format and a cons.
fn may_start_format(tokens: &[Token], index: usize) -> bool {
    tokens[index + 1].kind == Kind::Lower
        && matches!(tokens[index + 2].kind, Kind::StrMiddle | Kind::StrClose)
}

/// Whether the `:` at `index` was written without spaces, as in the pattern `(x:y:rest)`.
fn is_tight_cons(tokens: &[Token], index: usize) -> bool {
    const LONGEST_PATTERN: usize = 40;
    let (mut at, mut steps) = (index, 0);
    while steps < LONGEST_PATTERN
        && tokens[at].kind == Kind::COLON
        && !tokens[at].spaced
        && !tokens[at + 1].spaced
    {
        let last_of_atom = tokens[at + 1]
            .partner
            .map_or(at + 1, |closer| closer as usize);
        (at, steps) = (last_of_atom + 1, steps + 1);
    }
    steps > 0 && tokens[at].kind == Kind::CloseParen
}
