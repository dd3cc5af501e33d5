//! Gives each line its new indentation, keeping which lines are deeper than, or aligned with, which.

use sno_syntax::token::{Kind, Token, binding_sign};

use crate::MAX_ALIGNED_COLUMN;

const STEP: usize = 2;

/// An indentation that is in use: where it was, and where it is now.
struct Level<'a> {
    old: u32,
    blanks: &'a str,
    new: usize,
    /// The places in the middle of its latest line at which a later line may align.
    anchors: Vec<Anchor>,
}

struct Anchor {
    token: usize,
    new: usize,
}

pub(crate) struct Indenter<'a> {
    tokens: &'a [Token],
    levels: Vec<Level<'a>>,
}

impl<'a> Indenter<'a> {
    pub fn new(tokens: &'a [Token]) -> Indenter<'a> {
        Indenter {
            tokens,
            levels: Vec::new(),
        }
    }

    /// The new indentation of the open level that was written as `blanks`.
    pub fn level_of(&self, blanks: &str) -> Option<usize> {
        let open = self
            .levels
            .iter()
            .rfind(|level| level.blanks == blanks)
            .map(|level| level.new);
        open.or(blanks.is_empty().then_some(0))
    }

    /// The new indentation of the line that starts with token `first`, after `blanks`.
    pub fn place(&mut self, first: usize, blanks: &'a str) -> usize {
        let old = self.tokens[first].col;
        while self.levels.pop_if(|level| level.old > old).is_some() {}
        let new = match self.levels.pop_if(|level| level.old == old) {
            Some(same) => same.new,
            None => self
                .levels
                .last()
                .map_or(0, |parent| self.deeper(parent, first)),
        };
        self.levels.push(Level {
            old,
            blanks,
            new,
            anchors: Vec::new(),
        });
        new
    }

    /// Records that `token` was written at column `new` of the current line.
    pub fn note(&mut self, token: usize, new: usize) {
        if self.tokens[token].starts_line {
            return;
        }
        let (before, kind) = (self.tokens[token - 1].kind, self.tokens[token].kind);
        let starts_part =
            before.opens() || matches!(before, Kind::Arrow | Kind::COLON | Kind::Equals | Kind::Of);
        if let Some(level) = self
            .levels
            .last_mut()
            .filter(|_| starts_part || kind.opens() || matches!(kind, Kind::Equals | Kind::Arrow))
        {
            level.anchors.push(Anchor { token, new });
        }
    }

    fn deeper(&self, parent: &Level, first: usize) -> usize {
        let (line, before) = (self.tokens[first], self.tokens[first - 1].kind);
        if before.opens() || matches!(before, Kind::Arrow | Kind::Equals | Kind::Of | Kind::COLON) {
            return parent.new + STEP;
        }
        let continues = !line.kind.starts_atom()
            && !matches!(
                line.kind,
                Kind::Question
                    | Kind::Case
                    | Kind::Backslash
                    | Kind::Spawn
                    | Kind::Scope
                    | Kind::MINUS
            );
        // Under a one-line body, only a line that continues it gains anything from aligning.
        let serves = |anchor: &&Anchor| {
            continues
                || self.starts_block(anchor)
                || self.tokens[anchor.token - 1].kind != Kind::Equals
                    && self.tokens[anchor.token].kind != Kind::Equals
        };
        let mut anchors = parent.anchors.iter().filter(serves);
        if let Some(aligned) = anchors
            .clone()
            .find(|anchor| self.tokens[anchor.token].col == line.col)
        {
            return aligned.new;
        }
        if let Some(block) = anchors
            .clone()
            .rfind(|anchor| self.starts_block(anchor))
            .filter(|block| !continues && block.new <= MAX_ALIGNED_COLUMN)
        {
            return block.new;
        }
        // Further arguments must not line up with a branch, or they would become its next statement.
        let would_align = !continues
            && binding_sign(self.tokens, first).is_none()
            && anchors.any(|anchor| anchor.new == parent.new + STEP);
        parent.new + if would_align { 2 * STEP } else { STEP }
    }

    /// Whether a block starts at `anchor`, in the middle of its line, with a binding.
    fn starts_block(&self, anchor: &Anchor) -> bool {
        let before = |count: usize| {
            anchor
                .token
                .checked_sub(count)
                .map(|index| self.tokens[index].kind)
        };
        let may_start = matches!(before(1), Some(Kind::Arrow | Kind::COLON | Kind::Equals))
            || before(2) == Some(Kind::Scope);
        may_start && binding_sign(self.tokens, anchor.token).is_some()
    }
}
