//! Which lines of Markdown are headings, and which only look so.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Line<'a> {
    /// Its level from 1, and its words.
    Heading(usize, &'a str),
    /// With the words after the fence.
    FenceOpen(&'a str),
    Code,
    FenceClose,
    FrontMatter,
    Text,
}

pub fn lines(markdown: &str) -> Vec<(Line<'_>, &str)> {
    let markdown = sno_text::trim_boms(markdown);
    let mut lines: Vec<_> = markdown.lines().map(|text| (Line::Text, text)).collect();
    let front = front_matter_lines(&lines);
    let mut open_fence: Option<&str> = None;
    let mut paragraph_lines = 0;
    for at in 0..lines.len() {
        let text = lines[at].1;
        let kind = match (open_fence, fence(text)) {
            _ if at < front => Line::FrontMatter,
            (Some(open), Some((mark, ""))) if mark.starts_with(open) => {
                open_fence = None;
                Line::FenceClose
            }
            (Some(_), _) => Line::Code,
            (None, Some((mark, info))) => {
                open_fence = Some(mark);
                Line::FenceOpen(info)
            }
            (None, None) => heading(text).unwrap_or(Line::Text),
        };
        lines[at].0 = kind;
        let underline = underline_level(text).filter(|_| kind == Line::Text);
        if let Some(level) = underline.filter(|_| paragraph_lines == 1) {
            lines[at - 1].0 = Line::Heading(level, lines[at - 1].1.trim());
        }
        let continues = kind == Line::Text && underline.is_none() && !text.trim().is_empty();
        paragraph_lines = if continues { paragraph_lines + 1 } else { 0 };
    }
    lines
}

fn front_matter_lines(lines: &[(Line, &str)]) -> usize {
    let is_rule = |line: &(Line, &str)| line.1.trim_end() == "---";
    match lines {
        [first, rest @ ..] if is_rule(first) => {
            rest.iter().position(is_rule).map_or(0, |at| at + 2)
        }
        _ => 0,
    }
}

/// The backticks or tildes, and what follows them.
fn fence(line: &str) -> Option<(&str, &str)> {
    let line = line.trim();
    let sign = line.chars().next().filter(|c| matches!(c, '`' | '~'))?;
    let info = line.trim_start_matches(sign);
    let mark = &line[..line.len() - info.len()];
    (mark.len() >= 3 && !info.contains('`')).then(|| (mark, info.trim()))
}

fn heading(line: &str) -> Option<Line<'_>> {
    let marked = line.trim_start_matches(' ');
    let words = marked.trim_start_matches('#');
    let (indent, level) = (line.len() - marked.len(), marked.len() - words.len());
    let is_heading = indent < 4 && (1..=6).contains(&level) && words.starts_with([' ', '\t']);
    let unclosed = words.trim_end().trim_end_matches('#');
    let words = if unclosed.ends_with(' ') {
        unclosed
    } else {
        words
    };
    is_heading.then(|| Line::Heading(level, words.trim()))
}

fn underline_level(line: &str) -> Option<usize> {
    let line = line.trim_end();
    let is_all = |sign| line.len() > 1 && line.bytes().all(|byte| byte == sign);
    is_all(b'=').then_some(1).or(is_all(b'-').then_some(2))
}

/// Lower case, with a `-` for each run of other characters than letters and digits.
pub fn slug(title: &str) -> String {
    let words = title.split(|c: char| !c.is_alphanumeric());
    let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
    words.join("-").to_lowercase()
}
