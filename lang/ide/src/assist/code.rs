//! The tokens around a cursor, and the lines and brackets that hold them.

use sno_syntax::token::{CommentKind, Kind, Token};

/// A file's tokens, or those of one doctest. Offsets count from the start of the file.
pub(super) struct Code<'t> {
    pub text: &'t str,
    pub tokens: Vec<Token>,
    pub is_doctest: bool,
}

impl<'t> Code<'t> {
    /// `None` in a comment.
    pub fn around(text: &'t str, offset: usize) -> Option<Code<'t>> {
        Code::within(text, 0, text.len(), offset)
    }

    fn within(text: &'t str, from: usize, to: usize, offset: usize) -> Option<Code<'t>> {
        let mut lexed = sno_syntax::lex(&text[from..to]);
        for comment in &lexed.comments {
            let (start, end) = (from + comment.start as usize, from + comment.end as usize);
            let is_past = offset > end || offset == end && comment.kind == CommentKind::Block;
            if offset <= start || is_past {
                continue;
            }
            if comment.kind != CommentKind::Doc || from > 0 {
                return None;
            }
            let doc = text[start..end].strip_prefix("---")?.trim_start();
            let code = doc.strip_prefix("example:").or(doc.strip_prefix("> "))?;
            if offset < end - code.len() {
                return None;
            }
            return Code::within(text, end - code.len(), end, offset);
        }
        for token in &mut lexed.tokens {
            token.start += from as u32;
            token.end += from as u32;
        }
        Some(Code {
            text,
            tokens: lexed.tokens,
            is_doctest: from > 0,
        })
    }

    pub fn kind(&self, index: usize) -> Kind {
        self.tokens.get(index).map_or(Kind::End, |token| token.kind)
    }

    pub fn kind_before(&self, index: usize) -> Kind {
        index.checked_sub(1).map_or(Kind::End, |it| self.kind(it))
    }

    pub fn word(&self, index: usize) -> &'t str {
        let token = self.tokens.get(index);
        let text = token.and_then(|it| self.text.get(it.start as usize..it.end as usize));
        text.unwrap_or_default()
    }

    /// The last token that starts at an offset or before it, apart from the end.
    pub fn token_at(&self, offset: usize) -> Option<usize> {
        let real = &self.tokens[..self.tokens.len().saturating_sub(1)];
        real.partition_point(|it| it.start as usize <= offset)
            .checked_sub(1)
    }

    /// The tokens from `to` back to `from`, without those in brackets that have closed by then.
    /// The opening brackets that it gives are those that hold `to`.
    pub fn back(&self, from: usize, to: usize) -> impl Iterator<Item = usize> {
        let mut next = to;
        std::iter::from_fn(move || {
            sno_budget::checkpoint();
            let index = next.checked_sub(1).filter(|it| *it >= from)?;
            let token = self.tokens[index];
            next = match token.partner {
                Some(opener) if token.kind.closes() => opener as usize,
                _ => index,
            };
            Some(index)
        })
    }

    /// The innermost bracket that holds a token, and opens at `from` or later.
    pub fn opener(&self, from: usize, index: usize) -> Option<usize> {
        self.back(from, index).find(|it| self.kind(*it).opens())
    }

    pub fn line_start(&self, index: usize) -> usize {
        let starts_line = |token: &Token| token.starts_line;
        self.tokens[..=index]
            .iter()
            .rposition(starts_line)
            .unwrap_or(0)
    }

    /// Whether a line that starts with this token only goes on with the one above.
    pub fn continues(&self, index: usize) -> bool {
        let kind = self.kind(index);
        kind.closes() || matches!(kind, Kind::Op(_) | Kind::Arrow | Kind::Bar | Kind::Comma)
    }

    /// The first token of the declaration that holds a token, and of the `mod`, `trait` or `impl`
    /// that it stands under.
    pub fn declaration(&self, index: usize) -> (usize, Option<usize>) {
        // Between a pair of brackets, a line may start in any column.
        let is_paired = |it: &usize| self.kind(*it).opens() && self.tokens[*it].partner.is_some();
        let index = self
            .back(0, index)
            .filter(is_paired)
            .last()
            .unwrap_or(index);
        let (mut lines, mut column) = (Vec::new(), u32::MAX);
        for (position, token) in self.tokens[..=index].iter().enumerate().rev() {
            if token.starts_line && token.col < column && !self.continues(position) {
                lines.push(position);
                column = token.col;
                if column == 0 {
                    break;
                }
            }
        }
        let (mut first, mut heading) = (lines.pop().unwrap_or(0), None);
        while matches!(self.kind(first), Kind::Mod | Kind::Trait | Kind::Impl)
            && let Some(member) = lines.pop()
        {
            (first, heading) = (member, Some(first));
        }
        (first, heading)
    }

    /// The first token of `a.b.c`, or of `(f x).c`, given its last.
    pub fn chain_start(&self, mut index: usize) -> usize {
        while index >= 2 && self.follows_dot(index) {
            let receiver = self.tokens[index - 2];
            index = match receiver.partner {
                Some(opener) if receiver.kind.closes() => opener as usize,
                _ => index - 2,
            };
        }
        index
    }

    /// If a token stands directly in `{...record, }`, the brace and the first comma.
    pub fn record_update(&self, index: usize) -> Option<(usize, usize)> {
        let opener = self.opener(0, index)?;
        if self.kind(opener) != Kind::OpenBrace || self.kind(opener + 1) != Kind::Ellipsis {
            return None;
        }
        let commas = self
            .back(opener, index)
            .filter(|it| self.kind(*it) == Kind::Comma);
        Some((opener, commas.last()?))
    }

    pub fn follows_dot(&self, index: usize) -> bool {
        self.kind_before(index) == Kind::Dot
            && !self.tokens[index].spaced
            && !self.tokens[index - 1].spaced
    }
}

pub(super) fn line_end(text: &str, offset: usize) -> usize {
    let rest = &text[offset..];
    offset + rest.find(['\n', '\r']).unwrap_or(rest.len())
}
