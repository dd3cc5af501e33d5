//! The script blocks of a Vue or Svelte component.

use super::tree::Grammar;

/// The text with all else blanked, so that every byte and line stays where it was.
pub(super) fn scripts(text: &str) -> (String, Grammar) {
    let mut kept = String::with_capacity(text.len());
    let mut grammar = Grammar::TypeScript;
    let mut rest = text;
    while let Some((tag, start)) = opening_tag(rest) {
        if tag.contains("tsx") || tag.contains("jsx") {
            grammar = Grammar::Tsx;
        }
        let length = rest[start..].find("</script");
        let end = length.map_or(rest.len(), |length| start + length);
        blank(&rest[..start], &mut kept);
        kept.push_str(&rest[start..end]);
        rest = &rest[end..];
    }
    blank(rest, &mut kept);
    (kept, grammar)
}

/// The first `<script ...>` outside a comment, and where it ends.
fn opening_tag(text: &str) -> Option<(&str, usize)> {
    let mut start = 0;
    loop {
        sno_budget::checkpoint();
        start += text[start..].find('<')?;
        let rest = &text[start..];
        let after_name = rest.strip_prefix("<script");
        if after_name.is_some_and(|it| it.starts_with([' ', '>', '\t', '\r', '\n'])) {
            break;
        }
        start += if rest.starts_with("<!--") {
            rest.find("-->")?
        } else {
            1
        };
    }
    // An attribute may hold a type with a `>` in it.
    let mut is_quoted = false;
    let length = text[start..].find(|c| {
        is_quoted ^= c == '"';
        c == '>' && !is_quoted
    })?;
    Some((&text[start..start + length], start + length + 1))
}

fn blank(markup: &str, kept: &mut String) {
    let blanked = markup
        .bytes()
        .map(|byte| if byte == b'\n' { '\n' } else { ' ' });
    kept.extend(blanked);
}
