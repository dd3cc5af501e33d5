//! Finds the declarations of a name, and parses few files to do it.

use memchr::memmem::Finder;

use crate::declarations::{Declaration, Name, path_penalty};
use crate::source::{IndexedFile, fold};

/// The files that hold a name are parsed, the likeliest first, up to this much text. What was parsed
/// before counts too, so that an answer does not depend on earlier calls.
const PARSED_BYTES: usize = 1 << 20;
/// The same for those in which a keyword announces the name.
const ANNOUNCED_BYTES: usize = 4 << 20;
/// So much of a line before a name is looked at.
const PREFIX_BYTES: usize = 120;

/// What the text before a word says of it, without a parse. The likeliest declaration is the least.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Sign {
    Keyword,
    /// It follows a type or modifiers, or opens a block.
    Head,
    /// It starts its line.
    First,
    Mention,
}

/// The lines that declare a name, the best first. Other case counts only if no declaration has its own.
pub(super) fn declarations<'a>(
    name: &Name,
    files: impl Iterator<Item = (&'a String, &'a IndexedFile)>,
) -> Vec<(&'a str, u32)> {
    let folded = fold(name.bare);
    let finder = Finder::new(&folded);
    let (mut holders, mut found) = (Vec::new(), Vec::new());
    for (path, source) in files.filter(|(_, source)| source.language.name().is_some()) {
        let component = Declaration::of_component(path).and_then(|it| name.fit(path, &it));
        found.extend(component.map(|fit| (fit, path.as_str(), 1)));
        if finder.find(source.folded().as_bytes()).is_some() {
            holders.push((path.as_str(), source));
        }
    }
    let bytes: usize = holders.iter().map(|(_, source)| source.text().len()).sum();
    if bytes > PARSED_BYTES {
        holders = likeliest(name, &finder, holders);
    }
    for (path, source) in holders {
        let outline = source.outline();
        let named = outline.items.iter().filter(|it| name.is(&it.name));
        for item in named.filter(|it| it.declares_name()) {
            let fit = name.fit(path, &Declaration::of(outline, item));
            found.extend(fit.map(|fit| (fit, path, item.line)));
        }
    }
    found.sort_unstable();
    let is_other_case = found.first().is_some_and(|(fit, ..)| fit.is_other_case);
    found.retain(|(fit, ..)| fit.is_other_case == is_other_case);
    let mut lines: Vec<(&str, u32)> = found
        .into_iter()
        .map(|(_, path, line)| (path, line))
        .collect();
    lines.dedup();
    lines
}

fn likeliest<'a>(
    name: &Name,
    finder: &Finder,
    holders: Vec<(&'a str, &'a IndexedFile)>,
) -> Vec<(&'a str, &'a IndexedFile)> {
    let mut signed = Vec::new();
    for (path, source) in holders {
        let signs = signs(source, finder).map(|(at, sign)| {
            let is_other_case = !source.text()[at..].starts_with(name.bare);
            (sign == Sign::Mention, is_other_case, sign)
        });
        if let Some((is_mention, is_other_case, sign)) = signs.min() {
            let lacks_qualifier = !name.may_be_in(path, source);
            let order = (
                lacks_qualifier,
                is_mention,
                is_other_case,
                sign,
                path_penalty(path),
            );
            signed.push((order, sign, path, source));
        }
    }
    signed.sort_by_key(|(order, ..)| *order);
    // Beside a file that announces the name, those that only mention it are not worth a parse.
    if signed
        .first()
        .is_some_and(|(_, sign, ..)| *sign == Sign::Keyword)
    {
        signed.retain(|(_, sign, ..)| *sign != Sign::Mention);
    }
    let (mut taken, mut bytes) = (Vec::new(), 0);
    for (_, sign, path, source) in signed {
        let most = if sign == Sign::Keyword {
            ANNOUNCED_BYTES
        } else {
            PARSED_BYTES
        };
        if bytes < most {
            bytes += source.text().len();
            taken.push((path, source));
        }
    }
    taken
}

/// Each place where a word stands alone, with its sign.
pub(super) fn signs<'a>(
    source: &'a IndexedFile,
    finder: &'a Finder,
) -> impl Iterator<Item = (usize, Sign)> + 'a {
    let text = source.folded();
    finder.find_iter(text.as_bytes()).filter_map(move |at| {
        sno_budget::checkpoint();
        let after = &text[at + finder.needle().len()..];
        if text[..at].ends_with(is_name) || after.starts_with(is_name) {
            return None;
        }
        let before = &text[text.floor_char_boundary(at.saturating_sub(PREFIX_BYTES))..at];
        let before = before.rsplit('\n').next().unwrap_or(before);
        Some((at, sign(before, after)))
    })
}

fn sign(before: &str, after: &str) -> Sign {
    let words = before.trim();
    let last = &words[words.trim_end_matches(is_name).len()..];
    let first = &words[..words.len() - words.trim_start_matches(is_name).len()];
    let is_call = after.starts_with(['(', '<']);
    let opens_block = || {
        let rest = &after[..after.floor_char_boundary(PREFIX_BYTES)];
        rest.lines()
            .next()
            .is_some_and(|it| it.trim_end().ends_with('{'))
    };
    let is_plain = || {
        let is_statement = matches!(
            first,
            "return"
                | "await"
                | "new"
                | "import"
                | "from"
                | "raise"
                | "throw"
                | "assert"
                | "if"
                | "for"
                | "yield"
        );
        !first.is_empty()
            && !is_statement
            && !words.contains(['=', '(', '"', '#'])
            && !words.ends_with(['.', '>', ','])
    };
    match last {
        "class" | "def" | "define" | "enum" | "fn" | "fun" | "func" | "function" | "interface"
        | "message" | "module" | "record" | "trait" | "type"
            if is_plain() || words.starts_with("#define") || words.starts_with("pub(") =>
        {
            Sign::Keyword
        }
        "const" | "let" | "val" | "var" if !before.starts_with([' ', '\t']) => Sign::Keyword,
        "struct" | "union" if opens_block() => Sign::Keyword,
        "" if first == "func" && words.ends_with(')') => Sign::Keyword,
        _ if before.is_empty() || words == "}" => Sign::Head,
        _ if is_call && (is_plain() || words.is_empty() && opens_block()) => Sign::Head,
        _ if words.is_empty() || words == "self." || is_plain() => Sign::First,
        _ => Sign::Mention,
    }
}

fn is_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}
