//! Finishes a half-typed declaration just enough for the parser to keep it.
//!
//! The parser drops a statement that it cannot read, and with it the locals and types that a
//! completion needs. So a name is put at the cursor, and all that is still open is closed.

use std::ops::Range;

use sno_syntax::token::Kind;

use super::code::{Code, line_end};

/// It is the same at every letter of a word, so the check of the draft is made once.
pub(super) const PLACEHOLDER: &str = "the_name_that_is_being_typed_at_the_cursor";

/// In [`Draft::with_record_bound`], what stands straight before the placeholder.
pub(super) const RECORD_BINDING: &str = "the_record_at_the_cursor -> ";

#[derive(Clone)]
pub(super) struct Draft {
    pub text: String,
    /// The start of the placeholder, if there is one.
    pub cursor: usize,
}

/// What a token has begun.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Open {
    /// A bracket that the text closes.
    Paired,
    Bracket(&'static str),
    /// After the `?` of a conditional.
    Test,
    /// After its `->`.
    Branch,
    /// The parameters of a lambda, or a guard.
    BeforeArrow,
}

impl Open {
    /// A literal would lend its type to the other branch, while the placeholder fits any.
    fn ending(self) -> String {
        match self {
            Open::Paired => String::new(),
            Open::Bracket(closer) => closer.to_owned(),
            Open::Test => format!(" -> {PLACEHOLDER} : {PLACEHOLDER}"),
            Open::Branch => format!(" : {PLACEHOLDER}"),
            Open::BeforeArrow => format!(" -> {PLACEHOLDER}"),
        }
    }
}

impl Draft {
    /// Puts the placeholder in the place of `word`. `None` where no name can stand, as in a comment.
    pub fn naming(text: &str, word: Range<usize>) -> Option<Draft> {
        let mut draft = Draft {
            text: text.to_owned(),
            cursor: word.start,
        };
        draft.text.replace_range(word, PLACEHOLDER);
        let code = draft.code()?;
        let index = code.token_at(draft.cursor)?;
        if code.word(index) == PLACEHOLDER {
            return Some(draft);
        }
        if code.kind(index) != Kind::Error || !code.word(index).starts_with('"') {
            return None;
        }
        // The lexer gives up on a whole string if it, or a `${` in it, is still open.
        let after = draft.cursor + PLACEHOLDER.len();
        let end = line_end(&draft.text, after);
        let endings = [
            (after..after, "}"),
            (end..end, "\""),
            (after..end, "}\""),
            (after..end, "}\"}\""),
        ];
        let mut closed = (endings.into_iter()).map(|(range, text)| draft.replacing(range, text));
        closed.find(|draft| draft.placeholder().is_some())
    }

    pub fn code(&self) -> Option<Code<'_>> {
        Code::around(&self.text, self.cursor)
    }

    /// The tokens, and the placeholder's position among them.
    pub fn placeholder(&self) -> Option<(Code<'_>, usize)> {
        let code = self.code()?;
        let index = code.token_at(self.cursor)?;
        (code.word(index) == PLACEHOLDER).then_some((code, index))
    }

    fn replacing(&self, range: Range<usize>, text: &str) -> Draft {
        let mut draft = self.clone();
        if range.end <= draft.cursor {
            draft.cursor = draft.cursor - range.len() + text.len();
        }
        draft.text.replace_range(range, text);
        draft
    }

    /// With an end for each bracket, conditional and lambda of the cursor's declaration.
    pub fn closed(&self) -> Draft {
        let Some(code) = self.code() else {
            return self.clone();
        };
        let Some(index) = code.token_at(self.cursor) else {
            return self.clone();
        };
        let (mut text, mut cursor, mut copied) = (String::new(), self.cursor, 0);
        for (offset, ending) in endings(&code, code.declaration(index).0) {
            text.push_str(&self.text[copied..offset]);
            text.push_str(&ending);
            copied = offset;
            if offset < self.cursor {
                cursor += ending.len();
            }
        }
        text.push_str(&self.text[copied..]);
        Draft { text, cursor }
    }

    /// Makes `((\RECORD -> placeholder) r)` of `r.placeholder` or `{...r, placeholder}`. A field that
    /// is not there would keep `r` from learning its type from later code, as in `map (\r -> r.) xs`.
    pub fn with_record_bound(self) -> Draft {
        let Some((code, index)) = self.placeholder() else {
            return self;
        };
        let start = |index: usize| code.tokens[index].start as usize;
        let end = |index: usize| code.tokens[index].end as usize;
        let (whole, record) = if code.follows_dot(index) {
            let first = start(code.chain_start(index));
            (first..end(index), first..start(index - 1))
        } else if let Some((opener, comma)) = code.record_update(index)
            && let Some(closer) = code.tokens[opener].partner
        {
            (
                start(opener)..end(closer as usize),
                end(opener + 1)..end(comma - 1),
            )
        } else {
            return self;
        };
        let (before, after) = (&self.text[..whole.start], &self.text[whole.end..]);
        let before = format!("{before}((\\{RECORD_BINDING}");
        Draft {
            text: format!("{before}{PLACEHOLDER}) ({})){after}", &self.text[record]),
            cursor: before.len(),
        }
    }

    /// The text, with a definition that lets the placeholder be of any type. An unknown name would
    /// make unknown the types of all that meets it.
    pub fn with_placeholder_defined(&self) -> String {
        format!(
            "{}\n{PLACEHOLDER} : a\n{PLACEHOLDER} = Prelude.error \"\"\n",
            self.text
        )
    }

    /// For code that is wrong as well as unfinished: drafts with less and less of what stands
    /// around the placeholder. They are yet to be closed.
    pub fn simplified(&self) -> Vec<Draft> {
        let Some((code, index)) = self.placeholder() else {
            return Vec::new();
        };
        let (chain, line) = (code.chain_start(index), code.line_start(index));
        let (start, end) = (code.tokens[chain].start, code.tokens[index].end as usize);
        let alone = |after: usize, until: usize| {
            let before = code.tokens[after].end as usize..start as usize;
            self.replacing(end..until, "").replacing(before, " ")
        };
        let line_end = line_end(&self.text, end);
        let mut drafts = Vec::new();
        if let Some(opener) = code.opener(line, chain) {
            let closer = code.tokens[opener].partner;
            let until = closer.map_or(line_end, |it| code.tokens[it as usize].start as usize);
            drafts.push(alone(opener, until.max(end)));
        }
        drafts.push(self.replacing(end..line_end, ""));
        let signs = (line..chain).filter(|it| matches!(code.kind(*it), Kind::Equals | Kind::Arrow));
        let signs: Vec<usize> = signs.collect();
        drafts.extend(signs.last().map(|sign| alone(*sign, line_end)));
        let column = code.tokens[code.declaration(index).0].col;
        let mut later = code.tokens[index + 1..].iter();
        let next = later.find(|it| it.starts_line && it.col <= column);
        let next = next.map_or(line_end, |it| it.start as usize);
        let until = self.text[..next].trim_end().len().max(end);
        drafts.push(match signs.first() {
            Some(sign) => alone(*sign, until),
            None => self.replacing(end..until, ""),
        });
        drafts
    }
}

/// What the declaration that starts at a token lacks, by the offsets where it belongs, in order.
fn endings(code: &Code, first: usize) -> Vec<(usize, String)> {
    let mut endings: Vec<(usize, String)> = Vec::new();
    // Each with the indent of its line.
    let mut open: Vec<(Open, u32)> = Vec::new();
    let mut is_in_prop = false;
    for (index, token) in code.tokens.iter().enumerate().skip(first) {
        sno_budget::checkpoint();
        let before = code.kind_before(index);
        let is_new_item = index > first && token.starts_line && !code.continues(index);
        let closes = token.kind.closes() && token.partner.is_some();
        let ends_part = matches!(token.kind, Kind::StrMiddle | Kind::Format | Kind::Comma);
        let is_over = |(what, indent): &mut (Open, u32)| match what {
            Open::Paired => false,
            _ if closes || is_new_item && token.col <= *indent => true,
            Open::Bracket(_) => false,
            _ => ends_part,
        };
        let mut ending = String::new();
        while let Some((what, _)) = open.pop_if(is_over) {
            ending.push_str(&what.ending());
        }
        let is_last = is_new_item && open.is_empty() && token.col <= code.tokens[first].col;
        if (is_last || !ending.is_empty()) && needs_operand(before) {
            ending.insert_str(0, &format!(" {PLACEHOLDER}"));
        }
        if !ending.is_empty() {
            endings.push((code.tokens[index - 1].end as usize, ending));
        }
        if is_last {
            break;
        }
        let mut begin = |what| open.push((what, token.indent));
        match token.kind {
            kind if kind.opens() && token.partner.is_some() => begin(Open::Paired),
            Kind::OpenParen => begin(Open::Bracket(")")),
            Kind::OpenBracket => begin(Open::Bracket("]")),
            Kind::OpenBrace => begin(Open::Bracket("}")),
            // After a type, it starts the constraints.
            Kind::Question if token.starts_line || !before.ends_atom() => begin(Open::Test),
            Kind::Backslash => begin(Open::BeforeArrow),
            Kind::When if !is_in_prop => begin(Open::BeforeArrow),
            Kind::Prop => is_in_prop = true,
            _ if closes => _ = open.pop(),
            kind => match (kind, open.last_mut()) {
                (Kind::Arrow, Some((what @ Open::Test, _))) => *what = Open::Branch,
                (Kind::Arrow, Some((Open::BeforeArrow, _)))
                | (Kind::COLON, Some((Open::Branch, _))) => _ = open.pop(),
                _ => {}
            },
        }
    }
    endings
}

fn needs_operand(last: Kind) -> bool {
    use Kind::{Arrow, Bar, Comma, DotDot, Equals, LeftArrow, Op, Question, When};
    matches!(
        last,
        Op(_) | Arrow | Bar | Comma | DotDot | Equals | LeftArrow | Question | When
    )
}
