//! Parsing Rust without overflowing the stack.

use proc_macro2::{Delimiter, Ident, Span, TokenStream, TokenTree};
use syn::parse::{ParseStream, Parser};

/// Bounds the recursion of `syn`, which has no limit of its own. See [`is_too_deep`].
const MAX_DEPTH: usize = 20_000;
const BRACKET_DEPTH: usize = 20;

pub(super) fn parse(text: &str) -> syn::Result<Vec<syn::Item>> {
    let tokens = match text.strip_prefix("#!/") {
        Some(script) => format!("// {script}").parse::<TokenStream>(),
        None => text.parse(),
    };
    let unclosed = "a bracket, a string or a comment is not closed";
    let tokens = tokens.map_err(|error| syn::Error::new(error.span(), unclosed))?;
    match is_too_deep(&tokens) {
        Some(place) => Err(syn::Error::new(place, "it nests too deeply")),
        None => items.parse2(tokens),
    }
}

/// What `syn::File` reads, with a checkpoint at each item.
fn items(input: ParseStream) -> syn::Result<Vec<syn::Item>> {
    input.call(syn::Attribute::parse_inner)?;
    let mut items = Vec::new();
    while !input.is_empty() {
        sno_budget::checkpoint();
        items.push(input.parse()?);
    }
    Ok(items)
}

/// Finds where the tree could grow deeper than [`MAX_DEPTH`]. Any token of an unfinished statement
/// or item may add a level, except a comma or a literal, so that long tables pass.
fn is_too_deep(tokens: &TokenStream) -> Option<Span> {
    let mut groups = vec![(tokens.clone(), 0)];
    while let Some((group, outer)) = groups.pop() {
        let (mut depth, mut follows_block) = (outer, false);
        for token in group {
            sno_budget::checkpoint();
            depth = match &token {
                TokenTree::Punct(mark) if mark.as_char() == ';' => outer,
                TokenTree::Punct(mark) if mark.as_char() == '#' && follows_block => outer,
                TokenTree::Ident(word) if follows_block && !continues_expression(word) => outer,
                TokenTree::Punct(mark) if mark.as_char() == ',' => depth,
                TokenTree::Literal(_) => depth,
                _ => depth + 1,
            };
            if depth > MAX_DEPTH {
                return Some(token.span());
            }
            follows_block = false;
            if let TokenTree::Group(inner) = token {
                follows_block = inner.delimiter() == Delimiter::Brace;
                groups.push((inner.stream(), depth + BRACKET_DEPTH));
            }
        }
    }
    None
}

fn continues_expression(word: &Ident) -> bool {
    word == "else" || word == "as" || word == "in"
}
