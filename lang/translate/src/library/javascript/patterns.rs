//! JavaScript's `RegExp`, its matches, and the methods of strings that take a pattern.

use crate::ast::{Call, Expr, ExprKind, Span, Stmt, StmtKind, Var};
use crate::code::{self, Code, Node, Op, binary, call, int, lambda, text};
use crate::emit::{Outcome, Stop, Translator, Value, is_field_name};
use crate::library::text::pattern::{
    Fill, Pattern, Presence, Shape, field, group_text, is_just, library_replacement,
    plain_replacement,
};
use crate::library::text::{replaced, string};
use crate::types::{Absent, Class, Sequence, Type};
use crate::visit::{each_expr, each_stmt};

fn escape<'t>(after: &'t str, shape: &Shape) -> Option<(Fill, &'t str)> {
    let is_group = |number: &usize| (1..=shape.groups.len()).contains(number);
    let is_numeral = after.starts_with(|c: char| c.is_ascii_digit());
    for length in [2, 1] {
        if let Some((digits, rest)) = after.split_at_checked(length).filter(|_| is_numeral)
            && let Some(number) = digits.parse().ok().filter(is_group)
        {
            let is_sure = shape.groups[number - 1].presence != Presence::Forgotten;
            return is_sure.then_some((Fill::Group(number), rest));
        }
    }
    let has_names = shape.groups.iter().any(|group| !group.name.is_empty());
    match after.chars().next() {
        Some('$') => Some((Fill::Text("$".to_owned()), &after[1..])),
        Some('&') => Some((Fill::Group(0), &after[1..])),
        Some('`' | '\'') => None,
        Some('0'..='9') if shape.may_have_more_groups => None,
        Some('<') if has_names => {
            let (name, rest) = after[1..].split_once('>')?;
            Some((Fill::Group(shape.number_of(name)?), rest))
        }
        _ => Some((Fill::Text("$".to_owned()), after)),
    }
}

/// Whether a variable is read only at `place`, and that is in no loop and no lambda of a body.
fn is_read_once(body: &[Stmt], var: Var, place: Span) -> bool {
    let (mut mentions, mut is_repeated) = (0, false);
    each_expr(body, &mut |expr| {
        mentions += usize::from(expr.as_var() == Some(var));
        is_repeated |= matches!(expr.kind, ExprKind::Lambda(_)) && expr.mentions().contains(&var);
    });
    let mut is_bound = false;
    each_stmt(body, &mut |stmt| {
        if matches!(stmt.kind, StmtKind::While { .. } | StmtKind::For { .. }) {
            is_repeated |= stmt.span.contains(place);
        }
        if let Some((target, value)) = stmt.as_binding() {
            is_bound |= target.as_var() == Some(var) && is_new_pattern(value);
        }
    });
    is_bound && mentions == 2 && !is_repeated
}

fn is_new_pattern(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Regex { .. } => true,
        ExprKind::Call(call) => call.callee.is_global("RegExp"),
        _ => false,
    }
}

impl Translator<'_> {
    pub fn regex_literal(&mut self, source: &str, flags: &str) -> Outcome {
        self.check_flags(flags)?;
        Ok(self.constant_pattern(source, flags)?.value())
    }

    fn check_flags(&self, flags: &str) -> Outcome<()> {
        let Some(flag) = flags.chars().find(|flag| !"gimsu".contains(*flag)) else {
            return Ok(());
        };
        self.refuse(
            format!("A pattern with the flag `{flag}` has no translation"),
            "Use `regex_find_all` or `regex_captures_all` for every match.",
        )
    }

    /// `new RegExp(source, flags)`
    pub(super) fn new_pattern(&mut self, given: &Call) -> Outcome {
        let ([source], [flags]) = self.arguments(given, "RegExp", ["source"], ["flags"])?;
        let Some(flags) = flags.map_or(Some(String::new()), |it| self.constant_text(it)) else {
            return self.refuse(
                "A pattern whose flags are computed has no translation",
                "Put the flags at the start of the pattern, as in `(?i)`.",
            );
        };
        self.check_flags(&flags)?;
        let value = self.operand(source)?;
        Ok(self.pattern_from(source, value, &flags)?.value())
    }

    fn pattern_from(&mut self, source: &Expr, value: Value, flags: &str) -> Outcome<Pattern> {
        if let ExprKind::Regex { pattern, .. } = &self.program.see_through(source).kind {
            return self.constant_pattern(pattern, flags);
        }
        if let Some(known) = self.constant_text(source) {
            return self.constant_pattern(&known, flags);
        }
        let source = self.text_of(value)?;
        self.computed_javascript_pattern(&source, flags)
    }

    /// A method of a pattern or of a match.
    pub(super) fn pattern_method(
        &mut self,
        receiver: &Value,
        name: &str,
        given: &Call,
    ) -> Option<Outcome> {
        if let Some(array) = self.match_as_array(receiver) {
            return Some(array.and_then(|array| self.call_method(array, name, given)));
        }
        let pattern = Pattern::of(receiver).filter(|_| ["test", "exec"].contains(&name))?;
        Some(self.run_pattern(&pattern, name, given))
    }

    fn run_pattern(&mut self, pattern: &Pattern, name: &str, given: &Call) -> Outcome {
        if pattern.shape.is_global && !self.is_unused_pattern(&given.callee) {
            return self.refuse(
                format!("`{name}` of a pattern with the flag `g` goes on from its last match"),
                "A pattern remembers nothing. Use `regex_test`, or `regex_captures_all` for every match.",
            );
        }
        let ([subject], []) = self.arguments(given, name, ["string"], [])?;
        let subject = self.maybe_missing(subject);
        let subject = self.text_of(subject)?;
        if name == "test" {
            return Ok(Value::new(is_just(pattern.search(subject)), Type::Bool));
        }
        Ok(self.first_match(pattern, subject))
    }

    /// Whether the receiver of a method is a pattern that nothing has used before.
    fn is_unused_pattern(&self, callee: &Expr) -> bool {
        let ExprKind::Attribute(receiver, _) = &callee.kind else {
            return false;
        };
        let Some(var) = receiver.as_var() else {
            return is_new_pattern(receiver);
        };
        let functions = self.program.functions.iter().map(|it| &it.body);
        let mut bodies = functions.chain([&self.program.script]);
        bodies.any(|body| is_read_once(body, var, callee.span))
            && !self
                .program
                .functions
                .iter()
                .any(|it| it.params.contains(&var))
    }

    /// A match is also the array of its groups.
    pub fn match_as_array(&mut self, value: &Value) -> Option<Outcome> {
        let shape = Shape::of_match(&value.ty).filter(|_| !self.is_python())?;
        let groups = self.groups(value.code.clone(), &shape, 0);
        Some(groups.map(|groups| self.new_list(Sequence::List, groups)))
    }

    pub(super) fn match_attribute(&mut self, receiver: &Value, name: &str) -> Option<Outcome> {
        let shape = Shape::of_match(&receiver.ty)?;
        let found = receiver.code.clone();
        Some(Ok(match name {
            "index" => Value::new(field(found, "start"), Type::Nat),
            "length" => Value::new(call("length", [field(found, "groups")]), Type::Nat),
            "groups" => return Some(self.group_record(found, &shape)),
            _ => return None,
        }))
    }

    fn group_record(&mut self, found: Code, shape: &Shape) -> Outcome {
        let (mut lines, mut fields, mut types) = (Vec::new(), Vec::new(), Vec::new());
        let found = self.named(found, "found", &mut lines);
        for (position, group) in shape.groups.iter().enumerate() {
            if group.name.is_empty() {
                continue;
            }
            if !is_field_name(&group.name) {
                return self.refuse_group();
            }
            let value = self.group(found.clone(), shape, position + 1)?;
            fields.push((group.name.as_str().into(), value.code));
            types.push((group.name.as_str().into(), value.ty));
        }
        if fields.is_empty() {
            return self.refuse_group();
        }
        let code = code::block(lines, Node::Record(None, fields).into());
        Ok(self.adopt(code, Type::Record(Class::PLAIN, types.into())))
    }

    /// `match`, `matchAll` and `search`.
    pub(super) fn match_string(&mut self, whole: Code, name: &str, given: &Call) -> Outcome {
        let ([source], []) = self.arguments(given, name, ["pattern"], [])?;
        let value = self.operand(source)?;
        let pattern = match Pattern::of(&value) {
            Some(pattern) => pattern,
            None => self.pattern_from(source, value, "")?,
        };
        match name {
            "matchAll" => Ok(self.match_iterator(&pattern, whole)),
            "search" => {
                let found = self.local("found");
                let start = lambda(vec![found.clone()], field(found, "start"));
                let start = call("map_maybe", [start, pattern.search(whole)]);
                Ok(Value::new(call("from_maybe", [int(-1), start]), Type::Int))
            }
            _ if pattern.shape.is_global => {
                let texts = call("unless_none", [self.matched_texts(&pattern, whole)]);
                let ty = Type::maybe(Absent::Null, Type::plain_list(Type::Text));
                Ok(self.adopt(texts, ty))
            }
            _ => Ok(self.first_match(&pattern, whole)),
        }
    }

    /// `split` by a pattern. An empty match separates only two characters.
    pub(super) fn split_by_regex(&mut self, whole: Code, pattern: Pattern) -> Outcome {
        let shape = pattern.shape.clone();
        if !shape.may_be_empty && !shape.backtracks && shape.has_all_groups_always() {
            return Ok(self.strings(call("regex_split", [pattern.code, whole])));
        }
        let mut lines = Vec::new();
        let whole = self.named(whole, "text", &mut lines);
        let matches = self.named(pattern.matches(whole.clone()), "found", &mut lines);
        let separators = call("separating", [whole.clone(), matches.clone()]);
        let parts = self.split_at(&shape, whole.clone(), separators)?;
        let nothing = self.strings(code::list(Vec::new()));
        let (nothing, parts, ty) = self.join_values(nothing, parts);
        let is_matched_away = binary(
            Op::And,
            binary(Op::Eq, whole, text("")),
            binary(Op::NotEq, matches, code::list(Vec::new())),
        );
        let code = code::conditional(is_matched_away, nothing, parts);
        Ok(Value::new(code::block(lines, code), ty))
    }

    /// `replace` and `replaceAll`.
    pub(super) fn replace_in_string(&mut self, whole: Code, name: &str, given: &Call) -> Outcome {
        let ([old, new], []) = self.arguments(given, name, ["pattern", "replacement"], [])?;
        let old = self.operand(old)?;
        let mut is_all = name == "replaceAll";
        let (pattern, part) = match Pattern::of(&old) {
            Some(pattern) => (pattern, None),
            None => {
                let part = self.text_of(old)?;
                let code = call("regex_escape", [part.clone()]);
                let shape = Shape::default();
                (Pattern { code, shape }, Some(part))
            }
        };
        is_all |= pattern.shape.is_global;
        let is_plain = is_all && !pattern.shape.backtracks;
        let mut lines = Vec::new();
        let function = match self.replacement_text(new)? {
            None if is_plain && self.arity(new).is_some_and(|count| count <= 1) => {
                let (params, body) = self.callback_parts(new, &[Type::Text])?;
                let function = lambda(params, self.text_of(body)?);
                return Ok(string(call(
                    "regex_replace_with",
                    [pattern.code, function, whole],
                )));
            }
            None => self.match_callback(new, &pattern.shape)?,
            Some(written) => {
                let fills = self.fills(&written, &pattern.shape, ('$', escape), &mut lines)?;
                let is_variable = matches!(written.node(), Node::Local(_));
                let plain = if is_variable {
                    Some(written)
                } else {
                    plain_replacement(&fills)
                };
                let code = match (plain, part, library_replacement(&fills)) {
                    (Some(new), Some(part), _) if is_all => {
                        Some(replaced(whole.clone(), part, new))
                    }
                    (Some(new), Some(part), _) => {
                        Some(call("replace_first", [whole.clone(), part, new, int(1)]))
                    }
                    (.., Some(new)) if is_plain => Some(call(
                        "regex_replace",
                        [pattern.code.clone(), new, whole.clone()],
                    )),
                    (Some(new), ..) if is_plain => {
                        let function = lambda(vec![code::wildcard()], new);
                        Some(call(
                            "regex_replace_with",
                            [pattern.code.clone(), function, whole.clone()],
                        ))
                    }
                    _ => None,
                };
                if let Some(code) = code {
                    return Ok(string(code::block(lines, code)));
                }
                self.filler(&fills)
            }
        };
        let whole = self.named(whole, "text", &mut lines);
        let mut matches = pattern.matches(whole.clone());
        if !is_all {
            matches = call("take", [int(1), matches]);
        }
        let code = call("replace_matches", [whole, function, matches]);
        Ok(string(code::block(lines, code)))
    }

    /// The text that a replacement is, unless it is a function.
    fn replacement_text(&mut self, new: &Expr) -> Outcome<Option<Code>> {
        if matches!(new.kind, ExprKind::Lambda(_)) {
            return Ok(None);
        }
        if let Some(known) = self.constant_text(new) {
            return Ok(Some(text(&known)));
        }
        let value = self.expr(new);
        match value.ty {
            Type::Never => Err(Stop::Pending),
            _ => self.text_of(value).map(Some),
        }
    }

    /// A function of a match that calls one of the program's with its text, its groups and its position.
    fn match_callback(&mut self, function: &Expr, shape: &Shape) -> Outcome<Code> {
        let found = self.local("found");
        let mut args = vec![string(group_text(found.clone(), 0))];
        for number in 1..self.arity(function).unwrap_or(1) {
            args.push(match number - 1 {
                last if last == shape.groups.len() && !shape.may_have_more_groups => {
                    Value::new(field(found.clone(), "start"), Type::Nat)
                }
                _ => self.group(found.clone(), shape, number)?,
            });
        }
        let (codes, types): (Vec<_>, Vec<_>) = args.into_iter().map(|it| (it.code, it.ty)).unzip();
        let (params, body) = self.callback_parts(function, &types)?;
        let inner = Node::Lambda(params, self.text_of(body)?).into();
        Ok(lambda(vec![found], code::apply(inner, codes)))
    }
}
