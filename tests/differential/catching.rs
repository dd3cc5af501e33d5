//! `try`, and failures for it to catch.

use crate::generator::*;
use crate::reference::{Stop, Value};

impl Generator {
    /// Some files of programs go without, since one with `try` is compiled differently.
    pub fn catching_or_failing(&mut self, ty: &Type, depth: usize) -> Option<Piece> {
        if self.seed % 120 >= 40 {
            return None;
        }
        if self.tries > 0 && self.below(3) > 0 {
            return Some(self.failing(ty, depth));
        }
        Some(self.caught(ty, depth))
    }

    /// The value of a block, or another if that fails.
    fn caught(&mut self, ty: &Type, depth: usize) -> Piece {
        self.tries += 1;
        let body = match self.below(3) {
            0 => self.failing(ty, depth),
            _ => self.block(ty, depth + 1),
        };
        self.tries -= 1;
        let other = self.expr(ty, depth.min(1));
        let text = format!(
            "(unwrap_or {} (try (\\_ ->{})))",
            other.text,
            indented(&body.text)
        );
        piece(text, move |machine, env| {
            let other = (other.meaning)(machine, env)?;
            match (body.meaning)(machine, env) {
                Err(Stop::Failed(_)) => Ok(other),
                outcome => outcome,
            }
        })
    }

    /// It may fail while a value that it has made is still to be used.
    fn failing(&mut self, ty: &Type, depth: usize) -> Piece {
        let parts = vec![self.expr(ty, depth), self.expr(&Type::Bool, depth.min(1))];
        let shape = "(fst (#, (? # -> 0 : error \"drawn\")))";
        strict(shape, parts, |_, values| match values[1] {
            Value::Bool(true) => Ok(values[0].clone()),
            _ => Err(Stop::Failed("RuntimeError")),
        })
    }
}
