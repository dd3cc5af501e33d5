//! The texts that a program spells out. What its strings can hold at run time comes from these.

use std::collections::BTreeSet;

use crate::ast::{BinaryOp, Call, Expr, ExprKind, Part};
use crate::emit::{Outcome, Translator};
use crate::prepare::Program;
use crate::visit::each_expr;

/// How many variables and `+` a constant is followed through.
const MAX_STEPS: usize = 200;

pub(crate) struct Literals {
    /// But for those that are written into a pattern or a replacement, and so go nowhere else.
    pub texts: BTreeSet<String>,
    /// Those of their characters that are not printable ASCII.
    characters: BTreeSet<char>,
    /// The names that it takes from its language.
    pub globals: BTreeSet<String>,
    /// It has a float, a division, or a text that looks like a fraction.
    pub has_fractions: bool,
    /// It has a float so large that a step or two may make it infinite.
    pub has_huge_float: bool,
    /// It calls a method `sort`.
    pub sorts_in_place: bool,
    /// It divides by something other than a literal or a length.
    pub has_computed_divisor: bool,
    /// A word of its texts that every object of JavaScript's has as a key.
    pub inherited_key: Option<&'static str>,
}

/// Characters of which the library knows less than Python and JavaScript do.
#[derive(Clone, Copy)]
pub(crate) enum Rare {
    /// Such as `²`, `½` and the digits of other scripts.
    Numerals,
    /// Letters whose other case `upper` and `lower` may lack.
    Letters,
    /// Also the sigmas, whose small form depends on the letters around it.
    LettersInWords,
    /// What only one of the languages takes for white space.
    Blanks,
    /// What Python's `repr` escapes, and ours would not.
    Unprintable,
    /// What we do not know the alphabetical place of.
    Uncollated,
}

impl Rare {
    fn holds(self, c: char) -> bool {
        match self {
            Rare::Uncollated => !"\t\n\r".contains(c),
            Rare::Numerals => c.is_numeric(),
            Rare::Letters => {
                let is_known = matches!(c, '\0'..='\u{148}' | '\u{14a}'..='\u{17f}')
                    || matches!(c, '\u{391}'..='\u{3af}' | '\u{3b1}'..='\u{3ce}' | '\u{400}'..='\u{52f}');
                !is_known && (c.to_lowercase().ne([c]) || c.to_uppercase().ne([c]))
            }
            Rare::LettersInWords => Rare::Letters.holds(c) || "Σς".contains(c),
            Rare::Blanks => matches!(
                c,
                '\u{1c}'..='\u{1f}' | '\u{85}' | '\u{2028}' | '\u{2029}' | '\u{feff}'
            ),
            // Rust also escapes an accent, but only at the start of a string.
            Rare::Unprintable => {
                c > '\u{ff}' && format!("a{c}").escape_debug().any(|it| it == '\\')
            }
        }
    }
}

fn own_texts(expr: &Expr) -> Vec<&str> {
    match &expr.kind {
        ExprKind::Text(text) => vec![text],
        ExprKind::Template(parts) => {
            let texts = parts.iter().filter_map(|part| match part {
                Part::Text(text) => Some(text.as_str()),
                Part::Value { .. } => None,
            });
            texts.collect()
        }
        _ => Vec::new(),
    }
}

fn is_computed(number: &Expr) -> bool {
    match &number.kind {
        ExprKind::Int(_) | ExprKind::Float(_) => false,
        ExprKind::Attribute(_, name) => &**name != "length",
        _ => true,
    }
}

/// The argument of a call that is read as a pattern, or as a replacement with `$&` or `$1` in it.
fn pattern_syntax(call: &Call) -> Option<&Expr> {
    let is_escape = |arg: &&Expr| own_texts(arg).iter().any(|text| text.contains('$'));
    match &call.callee.kind {
        ExprKind::Global(name) if &**name == "re.escape" => None,
        ExprKind::Global(name) if &**name == "RegExp" || name.starts_with("re.") => {
            call.args.first()
        }
        ExprKind::Attribute(_, name) if name.starts_with("replace") => {
            call.args.get(1).filter(is_escape)
        }
        _ => None,
    }
}

impl Literals {
    /// Strings may also come from the Synoema `beside` it.
    pub fn of(program: &Program, beside: &str) -> Literals {
        let (mut texts, mut globals) = (BTreeSet::new(), BTreeSet::new());
        let (mut spent, mut has_fractions) = (BTreeSet::new(), false);
        let mut all = beside.replace('\n', " ");
        let (mut has_computed_divisor, mut has_huge_float) = (false, false);
        let mut sorts_in_place = false;
        let mut note = |expr: &Expr| {
            if let ExprKind::Binary(BinaryOp::Div, _, divisor) = &expr.kind {
                has_computed_divisor |= is_computed(divisor);
            }
            match &expr.kind {
                ExprKind::Global(name) => _ = globals.insert(name.to_string()),
                ExprKind::Float(number) => {
                    has_fractions = true;
                    has_huge_float |= *number >= 1e100;
                }
                ExprKind::Binary(BinaryOp::Div, ..) => has_fractions = true,
                ExprKind::Attribute(_, name) => sorts_in_place |= &**name == "sort",
                ExprKind::Call(call) => spent.extend(pattern_syntax(call).map(|it| it.span)),
                ExprKind::Binary(BinaryOp::Add, left, right) if spent.contains(&expr.span) => {
                    spent.extend([left.span, right.span]);
                }
                _ => {}
            }
            for text in own_texts(expr) {
                all += text;
                if !spent.contains(&expr.span) {
                    texts.insert(text.to_owned());
                }
            }
        };
        each_expr(&program.script, &mut note);
        for function in &program.functions {
            each_expr(&function.body, &mut note);
        }
        for (_, value) in program.constants.values() {
            value.walk(&mut note);
        }
        let is_fraction = |pair: &[u8]| pair[0] == b'.' && pair[1].is_ascii_digit();
        let characters = all.chars();
        Literals {
            characters: characters.filter(|c| !matches!(c, ' '..='~')).collect(),
            has_fractions: has_fractions || all.as_bytes().windows(2).any(is_fraction),
            has_huge_float,
            sorts_in_place,
            has_computed_divisor,
            inherited_key: crate::library::javascript::inherited_key(&texts),
            texts,
            globals,
        }
    }
}

impl Translator<'_> {
    /// Refuses an operation in a program that has a character which it would get wrong.
    pub fn check_characters(&self, operation: &str, rare: Rare) -> Outcome<()> {
        let Some(found) = self.literals.characters.iter().find(|c| rare.holds(**c)) else {
            return Ok(());
        };
        self.refuse(
            format!("{operation} has no exact translation for the character {found:?}"),
            "Go over `chars text`, and treat that character yourself.",
        )
    }

    /// The parts that `+`, templates and stable variables make a text of: literals, and the rest.
    pub fn text_parts<'e>(&'e self, expr: &'e Expr) -> Vec<Result<&'e str, &'e Expr>> {
        let (mut parts, mut waiting) = (Vec::new(), vec![Err(expr)]);
        let mut steps = 0;
        while let Some(next) = waiting.pop() {
            steps += 1;
            let (Err(expr), true) = (next, steps < MAX_STEPS) else {
                parts.push(next);
                continue;
            };
            let seen = self.program.see_through(expr);
            match &seen.kind {
                ExprKind::Text(text) => parts.push(Ok(text.as_str())),
                ExprKind::Var(_) if !std::ptr::eq(seen, expr) => waiting.push(Err(seen)),
                ExprKind::Binary(BinaryOp::Add, left, right) => {
                    waiting.extend([Err(&**right), Err(&**left)]);
                }
                ExprKind::Template(inner) if inner.iter().all(is_unformatted) => {
                    waiting.extend(inner.iter().rev().map(|part| match part {
                        Part::Text(text) => Ok(text.as_str()),
                        Part::Value { value, .. } => Err(value),
                    }));
                }
                _ => parts.push(Err(seen)),
            }
        }
        parts
    }

    pub fn constant_text(&self, expr: &Expr) -> Option<String> {
        self.text_parts(expr).into_iter().map(Result::ok).collect()
    }
}

fn is_unformatted(part: &Part) -> bool {
    match part {
        Part::Text(_) => true,
        Part::Value {
            conversion, format, ..
        } => conversion.is_none() && format.is_empty(),
    }
}
