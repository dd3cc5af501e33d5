//! Sorts tokens and comments into lines, and writes the lines out again.

use sno_syntax::Lexed;
use sno_syntax::token::{Comment, CommentKind, Kind, Token};

use crate::MAX_ALIGNED_COLUMN;
use crate::indent::Indenter;
use crate::spacing::wants_space;

/// The gap between the longest of neighbouring lines and their comments.
const COMMENT_GAP: usize = 2;

#[derive(Clone, Copy)]
enum Piece {
    /// An index into the tokens.
    Token(usize),
    Comment(Comment),
}

struct Line {
    pieces: Vec<Piece>,
    /// Where its indentation starts, and where its last piece ends.
    start: usize,
    end: usize,
    follows_blank: bool,
    in_brackets: bool,
}

impl Line {
    fn first_token(&self) -> Option<usize> {
        self.pieces.iter().find_map(|piece| match piece {
            Piece::Token(index) => Some(*index),
            Piece::Comment(_) => None,
        })
    }
}

pub(crate) struct Document<'a> {
    text: &'a str,
    tokens: &'a [Token],
    lines: Vec<Line>,
}

impl<'a> Document<'a> {
    pub fn new(text: &'a str, lexed: &'a Lexed) -> Document<'a> {
        let code = lexed
            .tokens
            .iter()
            .enumerate()
            .filter(|(_, token)| token.kind != Kind::End);
        let mut pieces: Vec<_> = code
            .map(|(index, token)| (token.start, token.end, Piece::Token(index)))
            .collect();
        pieces.extend(
            lexed
                .comments
                .iter()
                .map(|&comment| (comment.start, comment.end, Piece::Comment(comment))),
        );
        pieces.sort_by_key(|&(start, ..)| start);

        let (mut lines, mut open_brackets) = (Vec::<Line>::new(), 0);
        for (start, end, piece) in pieces {
            let gap = &text[lines.last().map_or(0, |line| line.end)..start as usize];
            let breaks = gap.matches('\n').count().max(gap.matches('\r').count());
            if breaks > 0 || lines.is_empty() {
                lines.push(Line {
                    pieces: Vec::new(),
                    start: text[..start as usize].trim_end_matches([' ', '\t']).len(),
                    end: 0,
                    follows_blank: breaks > 1 && !lines.is_empty(),
                    in_brackets: open_brackets > 0,
                });
            }
            if let Piece::Token(index) = piece {
                let kind = lexed.tokens[index].kind;
                open_brackets += i32::from(kind.opens()) - i32::from(kind.closes());
            }
            if let Some(line) = lines.last_mut() {
                line.pieces.push(piece);
                line.end = end as usize;
            }
        }
        Document {
            text,
            tokens: &lexed.tokens,
            lines,
        }
    }

    /// Stretches that can be formatted alone: each starts at a top-level declaration.
    pub fn sections(&self) -> impl Iterator<Item = Section<'_>> {
        let starts_declaration = |line: &Line| {
            let first = line.first_token().map(|index| self.tokens[index]);
            let starts =
                |token: Token| token.col == 0 && (token.kind.is_name() || token.kind.is_reserved());
            !line.in_brackets && first.is_some_and(starts)
        };
        let chunks = self
            .lines
            .chunk_by(move |_, next| !starts_declaration(next));
        chunks.map(|lines| Section {
            text: self.text,
            tokens: self.tokens,
            lines,
        })
    }
}

pub(crate) struct Section<'a> {
    text: &'a str,
    tokens: &'a [Token],
    lines: &'a [Line],
}

/// A line's code and the comment that ends it, not yet aligned with its neighbours'.
pub(crate) struct Written {
    follows_blank: bool,
    code: String,
    comment: Option<String>,
}

impl<'a> Section<'a> {
    pub fn original(&self) -> Vec<Written> {
        let copy = |line: &Line| Written {
            follows_blank: line.follows_blank,
            code: self.text[line.start..line.end].trim_end().to_owned(),
            comment: None,
        };
        self.lines.iter().map(copy).collect()
    }

    pub fn formatted(&self) -> Vec<Written> {
        let mut indenter = Indenter::new(self.tokens);
        let mut written = Vec::with_capacity(self.lines.len());
        // Comments take their place from the line of code below them.
        for run in self
            .lines
            .split_inclusive(|line| line.first_token().is_some())
        {
            let first_token = run.last().and_then(Line::first_token);
            let comments = &run[..run.len() - usize::from(first_token.is_some())];
            let levels: Vec<_> = comments
                .iter()
                .map(|line| indenter.level_of(self.indentation(line)))
                .collect();
            let indent = first_token.map_or(0, |index| {
                indenter.place(index, self.indentation(&run[run.len() - 1]))
            });
            for (index, line) in run.iter().enumerate() {
                let indent = match levels.get(index) {
                    Some(own) => own.unwrap_or(indent.min(MAX_ALIGNED_COLUMN)),
                    None => indent,
                };
                written.push(self.write(line, indent, &mut indenter));
            }
        }
        written
    }

    fn indentation(&self, line: &Line) -> &'a str {
        let text = &self.text[line.start..];
        &text[..text.len() - text.trim_start_matches([' ', '\t']).len()]
    }

    fn write(&self, line: &Line, indent: usize, indenter: &mut Indenter) -> Written {
        let (mut code, mut comment) = (" ".repeat(indent), None);
        let (mut width, mut previous) = (indent, None);
        for &piece in &line.pieces {
            let (start, end, is_spaced) = match (previous, piece) {
                (Some(_), Piece::Comment(it)) if it.kind != CommentKind::Block => {
                    comment = Some(
                        self.text[it.start as usize..it.end as usize]
                            .trim_end()
                            .to_owned(),
                    );
                    break;
                }
                (_, Piece::Comment(it)) => (it.start, it.end, previous.is_some()),
                (Some(Piece::Token(_)), Piece::Token(index)) => (
                    self.tokens[index].start,
                    self.tokens[index].end,
                    wants_space(self.tokens, index),
                ),
                (_, Piece::Token(index)) => (
                    self.tokens[index].start,
                    self.tokens[index].end,
                    previous.is_some(),
                ),
            };
            if is_spaced {
                code.push(' ');
                width += 1;
            }
            if let Piece::Token(index) = piece {
                indenter.note(index, width);
            }
            let mut text = &self.text[start as usize..end as usize];
            if matches!(piece, Piece::Comment(_)) {
                text = text.trim_end();
            }
            code.push_str(text);
            if text.contains('\n') {
                width = 0;
            }
            width += last_line_width(text);
            previous = Some(piece);
        }
        Written {
            follows_blank: line.follows_blank,
            code,
            comment,
        }
    }
}

/// A block comment and a string in `"""` are copied with their line breaks.
fn last_line_width(text: &str) -> usize {
    text.chars().rev().take_while(|c| *c != '\n').count()
}

/// Joins lines, aligning the comments that end neighbouring ones.
pub(crate) fn render(lines: &[Written]) -> String {
    let mut text = String::new();
    for run in lines.chunk_by(|a, b| a.comment.is_some() && b.comment.is_some() && !b.follows_blank)
    {
        let width = run
            .iter()
            .map(|line| last_line_width(&line.code))
            .filter(|width| *width <= MAX_ALIGNED_COLUMN)
            .max()
            .unwrap_or(0);
        for line in run {
            if line.follows_blank {
                text.push('\n');
            }
            text.push_str(&line.code);
            if let Some(comment) = &line.comment {
                let gap = width.saturating_sub(last_line_width(&line.code)) + COMMENT_GAP;
                text.extend(std::iter::repeat_n(' ', gap));
                text.push_str(comment);
            }
            text.push('\n');
        }
    }
    text
}
