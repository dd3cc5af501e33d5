//! Pairs each bracket with its other half, and each `case` with its `of`.

use crate::token::{Kind, Token, binding_sign};

/// How many unclosed brackets a closing one may pass over to find its own kind.
const MAX_UNCLOSED: usize = 8;

pub(super) fn pair_up(text: &str, tokens: &mut [Token]) {
    let mut open: Vec<usize> = Vec::new();
    // Each `case` that still lacks an `of`, and how many brackets were open there.
    let mut cases: Vec<(usize, usize)> = Vec::new();
    for index in 0..tokens.len() {
        sno_budget::checkpoint();
        let token = tokens[index];
        if token.starts_line && token.col == 0 && token.kind == Kind::Lower {
            cases.clear();
            // A new definition ends a forgotten bracket, so that it cannot pair with a stray one.
            let in_braces = open
                .last()
                .is_none_or(|&last| tokens[last].kind == Kind::OpenBrace);
            if !in_braces && binding_sign(tokens, index).is_some() {
                open.clear();
            }
        }
        match token.kind {
            kind if kind.opens() => open.push(index),
            kind if kind.closes() => {
                close(tokens, &mut open, index);
                while cases.pop_if(|case| case.1 > open.len()).is_some() {}
            }
            Kind::Equals => while cases.pop_if(|case| case.1 == open.len()).is_some() {},
            Kind::Lower => match &text[token.start as usize..token.end as usize] {
                "case" if tokens[index + 1].kind.starts_expr() => cases.push((index, open.len())),
                "of" if may_start_arms(tokens, index) => {
                    let paired = cases.pop_if(|case| case.1 == open.len() && case.0 + 1 < index);
                    if let Some((case, _)) = paired {
                        tokens[case].kind = Kind::Case;
                        tokens[index].kind = Kind::Of;
                    }
                }
                _ => {}
            },
            _ => {}
        }
    }
}

/// Whether an `of` is followed by something like an arm. Otherwise it is a plain name.
fn may_start_arms(tokens: &[Token], of: usize) -> bool {
    const LONGEST_PATTERN: usize = 200;
    let next = tokens[of + 1];
    let deeper = next.starts_line && next.col > tokens[of].indent;
    let line = tokens
        .iter()
        .skip(of + 2)
        .take_while(|token| !token.starts_line);
    let ends_pattern =
        |token: &Token| matches!(token.kind, Kind::Arrow | Kind::When | Kind::Foreign);
    deeper || next.kind == Kind::OpenBrace || line.take(LONGEST_PATTERN).any(ends_pattern)
}

fn close(tokens: &mut [Token], open: &mut Vec<usize>, closer: usize) {
    let wanted = match tokens[closer].kind {
        Kind::CloseParen => Kind::OpenParen,
        Kind::CloseBracket => Kind::OpenBracket,
        Kind::CloseBrace => Kind::OpenBrace,
        _ => Kind::StrOpen,
    };
    for depth in (0..open.len()).rev().take(MAX_UNCLOSED) {
        let opener = open[depth];
        if tokens[opener].kind == wanted {
            tokens[opener].partner = Some(closer as u32);
            tokens[closer].partner = Some(opener as u32);
            open.truncate(depth);
            return;
        }
        if tokens[opener].kind == Kind::StrOpen {
            return;
        }
    }
}
