//! Python's `re`: its functions and its compiled patterns.

use super::text::string_constant;
use crate::ast::{BinaryOp, Call, Expr, ExprKind};
use crate::code::{self, Code, Line, call, library, text};
use crate::emit::{Outcome, Translator, Value};
use crate::library::text::pattern::{Fill, Pattern, Shape, Source, field};
use crate::library::text::{string, texts_around_values};
use crate::types::{Sequence, Type};
use crate::visit::each_expr;

/// Each with its long name and its value.
const FLAGS: [(char, &str, i64); 6] = [
    ('i', "IGNORECASE", 2),
    ('m', "MULTILINE", 8),
    ('s', "DOTALL", 16),
    ('u', "UNICODE", 32),
    ('x', "VERBOSE", 64),
    ('a', "ASCII", 256),
];

/// A match of which a callback reads only the text. Held as that.
const MATCHED_TEXT: &str = "the text of a match";

pub(super) fn flag_value(name: &str) -> Option<i64> {
    let name = name.strip_prefix("re.")?;
    let is_named = |flag: &&(char, &str, i64)| {
        flag.1 == name || name.chars().eq([flag.0.to_ascii_uppercase()])
    };
    FLAGS.iter().find(is_named).map(|flag| flag.2)
}

/// The parameters that follow the pattern, and come before `flags`.
fn parameters(name: &str) -> Option<&'static [&'static str]> {
    Some(match name {
        "search" | "match" | "fullmatch" | "findall" | "finditer" => &["string"],
        "sub" | "subn" => &["repl", "string", "count"],
        "split" => &["string", "maxsplit"],
        "compile" => &[],
        _ => return None,
    })
}

fn escape<'t>(after: &'t str, shape: &Shape) -> Option<(Fill, &'t str)> {
    if let Some((name, rest)) = after.strip_prefix("g<").and_then(|it| it.split_once('>')) {
        let number = name.parse().ok().or_else(|| shape.number_of(name))?;
        return Some((Fill::Group(number), rest));
    }
    let mut chars = after.chars();
    let fill = match chars.next()? {
        '1'..='9' if chars.as_str().starts_with(|c: char| c.is_ascii_digit()) => return None,
        digit @ '1'..='9' => Fill::Group(digit as usize - '0' as usize),
        'n' => Fill::Text("\n".to_owned()),
        't' => Fill::Text("\t".to_owned()),
        'r' => Fill::Text("\r".to_owned()),
        '\\' => Fill::Text("\\".to_owned()),
        other if other.is_ascii_alphanumeric() => return None,
        _ => return Some((Fill::Text("\\".to_owned()), after)),
    };
    Some((fill, chars.as_str()))
}

/// Whether a callback uses its match only as `m.group()` and `m.group(0)`.
fn reads_only_text(callback: &Expr) -> bool {
    let ExprKind::Lambda(function) = &callback.kind else {
        return false;
    };
    let Some(found) = function.params.first().and_then(|it| it.target.as_var()) else {
        return false;
    };
    let is_zero = |arg: &Expr| matches!(&arg.kind, ExprKind::Int(digits) if digits == "0");
    let mut other_uses = 0;
    each_expr(&function.body, &mut |expr| match &expr.kind {
        ExprKind::Var(var) if *var == found => other_uses += 1,
        ExprKind::Call(call) if call.args.len() < 2 && call.args.iter().all(is_zero) => {
            if let ExprKind::Attribute(receiver, name) = &call.callee.kind
                && receiver.as_var() == Some(found)
                && &**name == "group"
            {
                other_uses -= 1;
            }
        }
        _ => {}
    });
    other_uses == 0
}

impl Translator<'_> {
    /// `name` is without its `re.`.
    pub(super) fn re_function(&mut self, name: &str, given: &Call) -> Option<Outcome> {
        if name == "escape" {
            return Some(self.escape_pattern(given));
        }
        let names = [&["pattern"], parameters(name)?, &["flags"]].concat();
        Some(self.placed(given, name, &names).and_then(|args| {
            let [Some(source), rest @ .., flags] = &args[..] else {
                return self.refuse_pattern_call(name);
            };
            let pattern = self.python_pattern(source, *flags)?;
            self.use_pattern(pattern, name, rest)
        }))
    }

    /// A method of a pattern or of a match.
    pub(super) fn re_method(
        &mut self,
        receiver: &Value,
        name: &str,
        given: &Call,
    ) -> Option<Outcome> {
        if matches!(receiver.ty, Type::Opaque(MATCHED_TEXT, _)) {
            return Some(Ok(string(receiver.code.clone())));
        }
        if let Some(shape) = Shape::of_match(&receiver.ty) {
            return self.match_method(receiver.code.clone(), &shape, name, given);
        }
        let pattern = Pattern::of(receiver)?;
        let args = self.placed(given, name, parameters(name)?);
        Some(args.and_then(|args| self.use_pattern(pattern, name, &args)))
    }

    fn refuse_pattern_call<T>(&self, name: &str) -> Outcome<T> {
        self.refuse(
            format!("`{name}` of a pattern with these arguments has no translation"),
            "Use `regex_test`, `regex_find_all`, `regex_captures`, `regex_replace` or `regex_split`.",
        )
    }

    /// The argument for each name, by position or by keyword.
    fn placed<'c>(
        &self,
        given: &'c Call,
        name: &str,
        names: &[&str],
    ) -> Outcome<Vec<Option<&'c Expr>>> {
        let padded = std::array::from_fn(|position| names.get(position).copied().unwrap_or(""));
        let ([], args) = self.arguments::<0, 5>(given, name, [], padded)?;
        if given.args.len() > names.len() {
            return self.refuse_pattern_call(name);
        }
        Ok(args[..names.len()].to_vec())
    }

    fn escape_pattern(&mut self, given: &Call) -> Outcome {
        let ([plain], []) = self.arguments(given, "escape", ["pattern"], [])?;
        let plain = self.string(plain, "`re.escape`")?;
        Ok(string(call("regex_escape", [plain])))
    }

    fn flag_bits(&self, flags: &Expr, depth: usize) -> Option<i64> {
        match &self.program.see_through(flags).kind {
            ExprKind::Int(digits) => digits.parse().ok(),
            ExprKind::Global(name) => flag_value(name),
            ExprKind::Binary(BinaryOp::BitOr | BinaryOp::Add, left, right)
                if depth < FLAGS.len() =>
            {
                Some(self.flag_bits(left, depth + 1)? | self.flag_bits(right, depth + 1)?)
            }
            _ => None,
        }
    }

    fn python_pattern(&mut self, source: &Expr, flags: Option<&Expr>) -> Outcome<Pattern> {
        let value = self.operand(source)?;
        if let Some(compiled) = Pattern::of(&value) {
            return Ok(compiled);
        }
        let value = self.as_string(value, "A pattern")?;
        let Some(bits) = flags.map_or(Some(0), |flags| self.flag_bits(flags, 0)) else {
            return self.refuse(
                "A pattern whose flags are computed has no translation",
                "Put the flags at the start of the pattern, as in `(?i)`.",
            );
        };
        let set = FLAGS.iter().filter(|flag| bits & flag.2 != 0);
        let flags: String = set.map(|flag| flag.0).collect();
        let parts = self.text_parts(source).into_iter();
        let parts: Vec<Source> = parts.flat_map(sources).collect();
        let known = parts.iter().map(|part| match part {
            Source::Known(known) => Some(known.as_str()),
            _ => None,
        });
        let Some(known) = known.collect::<Option<String>>() else {
            return self.computed_python_pattern(value, &parts, &flags);
        };
        let mut pattern = self.constant_pattern(&known, &flags)?;
        // A variable that holds the pattern keeps its name.
        if value.as_text().is_none() && pattern.code == text(&known) {
            pattern.code = value;
        }
        Ok(pattern)
    }

    fn use_pattern(&mut self, pattern: Pattern, name: &str, args: &[Option<&Expr>]) -> Outcome {
        let (subject, limit) = match args {
            [] => return Ok(pattern.value()),
            [Some(new), Some(subject), limit] => {
                return self.substitute(pattern, name == "subn", [new, subject], *limit);
            }
            [Some(subject), rest @ ..] if rest.len() < 2 => (subject, rest.first()),
            _ => return self.refuse_pattern_call(name),
        };
        let subject = self.string(subject, &format!("`{name}`"))?;
        match name {
            "search" => Ok(self.first_match(&pattern, subject)),
            "match" => Ok(self.first_match(&pattern.anchored(false), subject)),
            "fullmatch" => Ok(self.first_match(&pattern.anchored(true), subject)),
            "finditer" => Ok(self.match_iterator(&pattern, subject)),
            "findall" => self.find_all(&pattern, subject),
            _ => self.split_by_pattern(&pattern, subject, limit.copied().flatten()),
        }
    }

    fn find_all(&mut self, pattern: &Pattern, subject: Code) -> Outcome {
        if pattern.shape.may_have_more_groups {
            let texts = self.literals.texts.iter();
            let most = texts.map(|text| text.matches('(').count()).max();
            if pattern.shape.groups.is_empty() && most < Some(2) {
                return Ok(self.strings(call("all_or_group", [pattern.code.clone(), subject])));
            }
            return self.refuse(
                "What `findall` gives depends on the groups of its pattern, which is computed",
                "`regex_find_all` gives whole matches, and `regex_captures_all` their groups.",
            );
        }
        if pattern.shape.groups.is_empty() {
            let texts = self.matched_texts(pattern, subject);
            return Ok(self.strings(texts));
        }
        let groups = if pattern.shape.backtracks {
            let groups = &mut |_: &mut Self, it| call("tail", [field(it, "groups")]);
            self.map_items(pattern.matches(subject), groups)
        } else {
            call("regex_captures_all", [pattern.code.clone(), subject])
        };
        let (code, item) = match pattern.shape.groups.len() {
            1 => (call("map", [library("head"), groups]), Type::Text),
            2 => (
                call("map", [library("as_pair"), groups]),
                Type::plain_tuple([Type::Text, Type::Text]),
            ),
            _ => (groups, Type::plain(Sequence::Tuple, Type::Text)),
        };
        Ok(self.adopt(code, Type::plain_list(item)))
    }

    /// A limit of 0 is none.
    fn match_limit(&mut self, limit: Option<&Expr>) -> Outcome<Option<Code>> {
        let limit = limit.map(|it| self.int(it, "A count")).transpose()?;
        Ok(limit.map(|it| it.code).filter(|it| it.as_int() != Some(0)))
    }

    fn split_by_pattern(
        &mut self,
        pattern: &Pattern,
        subject: Code,
        limit: Option<&Expr>,
    ) -> Outcome {
        let limit = self.match_limit(limit)?;
        if limit.is_none() && !pattern.shape.backtracks && pattern.shape.has_all_groups_always() {
            return Ok(self.strings(call("regex_split", [pattern.code.clone(), subject])));
        }
        self.with_named(string(subject), |this, subject| {
            let matches = limited(pattern.matches(subject.code.clone()), limit);
            this.split_at(&pattern.shape, subject.code, matches)
        })
    }

    fn substitute(
        &mut self,
        pattern: Pattern,
        also_counts: bool,
        [new, subject]: [&Expr; 2],
        limit: Option<&Expr>,
    ) -> Outcome {
        let limit = self.match_limit(limit)?;
        let is_plain = limit.is_none() && !also_counts && !pattern.shape.backtracks;
        let mut lines = Vec::new();
        let (direct, new) = self.substitution(new, &pattern.shape, is_plain, &mut lines)?;
        let subject = self.string(subject, "`sub`")?;
        if let Some(name) = direct {
            return Ok(string(call(name, [pattern.code, new, subject])));
        }
        let subject = self.named(subject, "text", &mut lines);
        let mut matches = limited(pattern.matches(subject.clone()), limit);
        if also_counts {
            matches = self.named(matches, "found", &mut lines);
        }
        let replaced = call("replace_matches", [subject, new, matches.clone()]);
        if !also_counts {
            return Ok(string(code::block(lines, replaced)));
        }
        let both = code::tuple(vec![replaced, call("length", [matches])]);
        let ty = Type::plain_tuple([Type::Text, Type::Int]);
        Ok(self.adopt(code::block(lines, both), ty))
    }

    /// What to pass to the library's function, if the call `is_plain` enough for one. Otherwise it
    /// is a function of a match.
    fn substitution(
        &mut self,
        new: &Expr,
        shape: &Shape,
        is_plain: bool,
        lines: &mut Vec<Line>,
    ) -> Outcome<(Option<&'static str>, Code)> {
        if is_plain && reads_only_text(new) {
            let function = self.replacer(new, Type::Opaque(MATCHED_TEXT, "".into()))?;
            return Ok((Some("regex_replace_with"), function));
        }
        let value = match new.kind {
            ExprKind::Lambda(_) => None,
            _ => Some(self.operand(new)?),
        };
        let Some(value) = value.filter(|it| !matches!(it.ty, Type::Function(_))) else {
            return Ok((None, self.replacer(new, shape.match_type())?));
        };
        let written = self.as_string(value, "A replacement")?;
        if is_plain {
            return Ok((Some("regex_replace"), written));
        }
        let written = self
            .constant_text(new)
            .map_or(written, |known| text(&known));
        let fills = self.fills(&written, shape, ('\\', escape), lines)?;
        Ok((None, self.filler(&fills)))
    }

    fn replacer(&mut self, function: &Expr, found: Type) -> Outcome<Code> {
        let (params, body) = self.callback_parts(function, &[found])?;
        let body = match body.ty {
            // `None` puts nothing in.
            Type::Maybe(_, held) if *held == Type::Text => {
                call("from_maybe", [text(""), body.code])
            }
            _ => self.as_string(body, "A replacement")?,
        };
        Ok(code::lambda(params, body))
    }
}

fn limited(matches: Code, limit: Option<Code>) -> Code {
    match limit {
        None => matches,
        Some(limit) if limit.as_int().is_some() => call("take", [limit, matches]),
        Some(limit) => call("first_matches", [limit, matches]),
    }
}

fn sources(part: Result<&str, &Expr>) -> Vec<Source> {
    let known = |text: &str| Source::Known(text.to_owned());
    let filled = match part.map_err(|expr| &expr.kind) {
        Ok(text) => return vec![known(text)],
        Err(ExprKind::Global(name)) => {
            return vec![string_constant(name).map_or(Source::Computed, Source::Known)];
        }
        Err(ExprKind::Call(call)) if call.callee.is_global("re.escape") => {
            return vec![Source::Inert];
        }
        Err(other) => texts_around_values(other),
    };
    let Some(texts) = filled else {
        return vec![Source::Computed];
    };
    let parts = texts
        .iter()
        .flat_map(|text| [Source::Computed, known(text)]);
    parts.skip(1).collect()
}
