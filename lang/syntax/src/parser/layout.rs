//! What a line break means: the rules that decide whether a line continues the one above.

use super::Parser;
use crate::ast::BinaryOp;
use crate::token::{Kind, Token, binding_sign};

/// A column that no line has.
const NOWHERE: u32 = u32::MAX;

#[derive(Clone, Copy, Debug)]
pub(super) struct Layout {
    /// The column of the current statement, arm or declaration: a line at it, or left of it, is
    /// not part of that item. `None` in brackets, where line breaks are spaces.
    pub margin: Option<u32>,
    /// A line that starts with an operator continues from this column on.
    pub operator_margin: u32,
    /// Where the outermost and innermost branch begun on this line start. A line aligned with one
    /// is that branch's next statement, not an argument.
    pub branch_columns: [u32; 2],
    /// A conditional is waiting for its `:`, so `:` is not cons.
    pub awaits_colon: bool,
    /// `;` ends a definition, as in the snippet `x = 2; x + 1`.
    pub semicolon_separates: bool,
}

impl Layout {
    pub const BRACKETS: Layout = Layout {
        margin: None,
        operator_margin: 0,
        branch_columns: [NOWHERE; 2],
        awaits_colon: false,
        semicolon_separates: false,
    };

    /// The layout of items that start at `column`, inside this one.
    pub fn items_at(self, column: u32) -> Layout {
        Layout {
            margin: Some(column),
            operator_margin: column,
            awaits_colon: self.awaits_colon,
            ..Layout::BRACKETS
        }
    }

    pub fn is_inside(self, column: u32) -> bool {
        self.margin.is_none_or(|margin| column > margin)
    }
}

impl Parser<'_> {
    /// Whether the next token belongs to the current item.
    pub(super) fn in_item(&self) -> bool {
        let token = self.token();
        !token.starts_line || self.layout.is_inside(token.col) || self.at == self.item_start
    }

    /// Whether the next token is `kind`, which never starts an item and so may stand at the margin.
    pub(super) fn at_continuation(&self, kind: Kind) -> bool {
        let token = self.token();
        token.kind == kind && (!token.starts_line || self.layout.is_inside(token.col + 1))
    }

    /// Whether the next token is a `-` that touches what follows, and not what precedes.
    pub(super) fn at_sign(&self) -> bool {
        self.kind() == Kind::MINUS && self.token().spaced && !self.ahead(1).spaced
    }

    /// The binary operator that continues the current expression.
    pub(super) fn operator(&self) -> Option<BinaryOp> {
        let token = self.token();
        let Kind::Op(op) = token.kind else {
            return None;
        };
        let by_layout = token.starts_line && self.layout.margin.is_some();
        let continues = match op {
            BinaryOp::Cons => !self.layout.awaits_colon && !by_layout && !self.at_type_colon(),
            BinaryOp::Seq if self.layout.semicolon_separates => false,
            BinaryOp::Sub if by_layout && self.at_sign() => false,
            _ => !by_layout || token.col >= self.layout.operator_margin,
        };
        continues.then_some(op)
    }

    /// Whether the next token is one more argument of the application that starts at `head`.
    pub(super) fn at_argument(&self, head: Token) -> bool {
        let token = self.token();
        let starts = token.kind.starts_atom()
            || matches!(token.kind, Kind::Backslash | Kind::Case | Kind::Scope);
        if !token.starts_line {
            return starts;
        }
        let placed = match self.layout.margin {
            Some(margin) => {
                let starts = starts || token.kind == Kind::Question || self.at_sign();
                starts && token.col > margin.max(head.indent)
            }
            None => starts,
        };
        placed && !self.layout.branch_columns.contains(&token.col) && !self.at_definition()
    }

    /// Whether a binding, or the signature of one, starts at the next token.
    pub(super) fn at_definition(&self) -> bool {
        binding_sign(&self.tokens, self.at).is_some() || self.at_local_signature()
    }

    /// Tells the signature `x : Int` from the cons `x : rest` by the binding that must follow it.
    pub(super) fn at_local_signature(&self) -> bool {
        let name = self.token();
        let marks_type = matches!(self.text_of(self.ahead(1)), ":" | "::");
        if name.kind != Kind::Lower || !name.starts_line || !marks_type {
            return false;
        }
        let mut index = self.line_after_item(self.at, name.col);
        if self.text_of(self.token_at(index)) == "async" {
            index += 2;
        }
        let next = self.token_at(index);
        next.indent == name.col
            && self.text_of(next) == self.text_of(name)
            && binding_sign(&self.tokens, index).is_some()
    }

    /// The index of the first line after `start` that is not right of `column`, or of the bracket
    /// that closes around it.
    pub(super) fn line_after_item(&self, start: usize, column: u32) -> usize {
        let mut index = self.step_over(start);
        loop {
            let token = self.tokens[index];

            if token.starts_line && token.col <= column || token.ends_enclosure() {
                return index;
            }
            index = self.step_over(index);
        }
    }

    /// Whether the next token ends a block, by belonging to a construct around it.
    pub(super) fn at_block_end(&self) -> bool {
        let token = self.token();
        match token.kind {
            Kind::End | Kind::StrMiddle | Kind::Format | Kind::Of => true,
            Kind::Comma | Kind::Bar | Kind::DotDot => self.in_brackets > 0,
            Kind::When => self.in_prop,
            Kind::COLON => self.layout.awaits_colon || self.at_type_colon(),
            kind => kind.closes() && token.partner.is_some(),
        }
    }

    /// The column of the further statements of a block that starts in the middle of a line: that
    /// of its first token if a line aligns with it, else that of the least indented line under it.
    pub(super) fn hanging_column(&self) -> Option<u32> {
        let first = self.token();
        let (mut index, mut column) = (self.at, None);
        loop {
            index = self.line_after_item(index, column.map_or(NOWHERE, |least: u32| least - 1));
            let line = self.tokens[index];
            let is_operator = matches!(line.kind, Kind::Op(_)) && line.kind != Kind::MINUS;
            if is_operator && line.col > first.col {
                continue;
            }
            if !line.starts_line || line.col <= first.indent || is_operator || line.kind.closes() {
                return column;
            }
            if line.col == first.col {
                return Some(line.col);
            }
            column = Some(line.col);
        }
    }
}
