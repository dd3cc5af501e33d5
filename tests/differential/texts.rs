//! Strings in triple quotes, and formats, whose meaning here is Rust's own formatting.

use crate::generator::*;
use crate::reference::Value;

const LINES: [&str; 6] = ["ab", "  deeper", "", "\\n ${v1}", "\"quoted\" -- é", "{- x"];

type WriteInt = fn(i64) -> String;
type WriteText = fn(&str) -> String;

const OF_INTS: [(&str, WriteInt); 7] = [
    (">6", |n| format!("{n:>6}")),
    ("*^7", |n| format!("{n:*^7}")),
    ("<3d", |n| format!("{n:<3}")),
    ("05", |n| format!("{n:05}")),
    ("+", |n| format!("{n:+}")),
    ("x", |n| signed(n, format!("{:x}", n.unsigned_abs()))),
    (".1f", |n| format!("{:.1}", n as f64)),
];
const OF_TEXTS: [(&str, WriteText); 4] = [
    ("9", |text| format!("{text:9}")),
    (">12", |text| format!("{text:>12}")),
    ("é^8", |text| format!("{text:é^8}")),
    ("<4.3s", |text| format!("{text:<4.3}")),
];

fn signed(number: i64, digits: String) -> String {
    if number < 0 {
        format!("-{digits}")
    } else {
        digits
    }
}

impl Generator {
    pub fn raw_string(&mut self) -> Piece {
        let mut lines = vec![LINES[0]];
        for _ in 0..self.below(3) {
            lines.push(LINES[self.below(LINES.len())]);
        }
        let text = lines.join("\n");
        let written = format!("\"\"\"{}\n\"\"\"", indented(&text));
        constant(&written, Value::Text(text.into()))
    }

    /// An interpolation stays on one line, so the value is given a name first.
    pub fn formatted(&mut self, depth: usize) -> Piece {
        let shape = |format: &str| format!("(case # of\n  held -> \"<${{held:{format}}}>\")");
        if self.below(2) == 0 {
            let (format, write) = OF_INTS[self.below(OF_INTS.len())];
            let number = self.expr(&Type::Int, depth);
            return strict(&shape(format), vec![number], move |machine, values| {
                machine.text(format!("<{}>", write(values[0].int())))
            });
        }
        let ty = match self.any_type(1) {
            Type::Int | Type::Float => Type::Text,
            other => other,
        };
        let (format, write) = OF_TEXTS[self.below(OF_TEXTS.len())];
        strict(
            &shape(format),
            vec![self.expr(&ty, depth)],
            move |machine, values| {
                let shown = machine.show(&values[0])?;
                machine.text(format!("<{}>", write(&shown)))
            },
        )
    }
}
