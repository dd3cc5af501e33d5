//! Types that do not fit.

use sno_syntax::ast::{self, BinaryOp, ExprKind, Literal};
use sno_syntax::{Diagnostic, Fix, Span};

use super::{Conflict, ConflictKind, Described, Shape, counted, tuple_advice};
use crate::checker::Checker;
use crate::graph::{Needs, Node, Variable};
use crate::infer::Why;
use crate::solve::Clash;
use crate::typed::{TraitId, TypeId};

impl<'a> Checker<'a> {
    /// Reports a clash that no single expression is to blame for.
    pub fn report_clash(&mut self, clash: Clash, span: Span, expected: TypeId, found: TypeId) {
        if !self.drops_clash(clash) {
            let error = self.clash_error(clash, span, expected, found, Why::Nothing);
            self.report(error);
        }
    }

    /// Counts a clash that is not to be reported, and says whether this is one. The impl or the
    /// constraint that seems to be missing may be the one whose trait is misspelt.
    fn drops_clash(&mut self, clash: Clash) -> bool {
        if let Clash::Lacks { of, ty } = clash
            && self.has_unbound_trait
            && (self.is_rigid(ty) || self.known.need_of(of) == Needs::NONE)
        {
            self.errors += 1;
            return true;
        }
        self.drops_error()
    }

    pub fn report_mismatch(
        &mut self,
        clash: Clash,
        written: &'a ast::Expr,
        expected: TypeId,
        found: TypeId,
        why: Why<'a>,
    ) {
        if self.drops_clash(clash) {
            return;
        }
        self.settle_wholes_in(&[expected, found]);
        let mut error = self.clash_error(clash, written.span, expected, found, why);
        let big = self.int_beside_big(written, expected, found, why);
        // The left operand is to change, and the type of the result with it.
        if big
            .as_ref()
            .is_some_and(|(_, fix)| fix.span != written.span)
        {
            self.last_mismatch = Some(written.span);
        }
        match big.or_else(|| self.habit(written, expected, found, why)) {
            Some((hint, fix)) => error = Diagnostic { hint, ..error }.with_fixes([fix]),
            None => self.last_mismatch = Some(written.span),
        }
        self.report(error);
    }

    pub fn report_pattern_mismatch(
        &mut self,
        clash: Clash,
        span: Span,
        expected: TypeId,
        found: TypeId,
    ) {
        if self.drops_error() {
            return;
        }
        if matches!(clash, Clash::Infinite) {
            return self.report_clash(clash, span, expected, found);
        }
        let ([wanted, given], written) = (self.describe([expected, found]), self.excerpt(span));
        let advice = match (self.node(expected), self.node(found)) {
            (Node::String, Node::List(_)) => "A String is not a list: match on `chars text`.",
            (Node::Data(id, _), Node::Data(..)) if &*self.program.data(id).name == "Result" => {
                "A Result is matched with `Ok value` and `Err reason`."
            }
            (Node::Data(id, _), Node::Data(..)) if &*self.program.data(id).name == "Maybe" => {
                "A Maybe is matched with `Just value` and `Nothing`."
            }
            (_, Node::Int) if self.is_big_int(expected) => {
                "A BigInt has no patterns: compare it, as in `n == big 0`."
            }
            (Node::Data(id, _), Node::Record(..)) if id == self.known.pair => {
                "A Pair is matched as `(MkPair a b)`."
            }
            (Node::Record(..), Node::Data(id, _)) if id == self.known.pair => {
                "A tuple is matched as `(a, b)`."
            }
            _ if matches!(clash, Clash::Tuple { .. }) => {
                "A tuple's pattern has one part for each value, with `_` for those that it ignores."
            }
            _ => "Every pattern in one place must have the same type.",
        };
        let hint = format!("`{written}` matches {given}, but the value here is {wanted}. {advice}");
        let error = self.conflict(span, [wanted, given], ConflictKind::Pattern, hint);
        self.report(error);
    }

    /// For `name <- source`, in a block that cannot give the `Err`, which has the type `left`.
    pub fn report_unpassable_err(
        &mut self,
        pattern: &ast::Pattern,
        source: Span,
        expected: TypeId,
        left: TypeId,
    ) {
        let ([wanted, found], name) = (self.describe([expected, left]), self.excerpt(pattern.span));
        let hint = format!(
            "On an `Err`, `{name} <-` leaves the block with it, but this block must give {wanted}. \
             Use `case`, `unwrap_or` or `map_err` on the result instead."
        );
        let span = pattern.span.to(source);
        let error = self.conflict(span, [wanted, found], ConflictKind::Expression, hint);
        self.report(error);
    }

    /// For an `async fn` whose calls are declared to give `result`, which is no task.
    pub fn report_async_without_task(&mut self, name: &ast::Ident, result: TypeId) {
        let task = self.program.graph.data(self.known.task, &[result]);
        let ([wanted], [task]) = (self.describe([result]), self.describe([task]));
        let hint = format!(
            "A call of `async fn {}` gives a task, so its type must end in {task}, and callers \
             must `await` it.",
            name.name
        );
        let error = self.conflict(name.span, [wanted, task], ConflictKind::Expression, hint);
        self.report(error);
    }

    /// Words a conflict, and keeps it for whoever looks for a fix.
    pub(super) fn conflict(
        &mut self,
        span: Span,
        [expected, found]: [Described; 2],
        why: ConflictKind,
        hint: impl Into<String>,
    ) -> Diagnostic {
        let conflict = Conflict {
            expected,
            found,
            why,
        };
        let error = Diagnostic::error(conflict.code(), span, conflict.message(), hint);
        if !self.is_in_doctest && !self.is_full() && self.sources.position(span.file) == Some(0) {
            self.conflicts.push((span, conflict));
        }
        error
    }

    /// The hint and the fix for a mismatch that is a known habit from another language.
    fn habit(
        &self,
        written: &ast::Expr,
        expected: TypeId,
        found: TypeId,
        why: Why,
    ) -> Option<(String, Fix)> {
        let as_float = |literal: &ast::Expr| {
            let ExprKind::Literal(Literal::Int(value)) = literal.kind else {
                return None;
            };
            let float = if value < 0 {
                format!("({value}.0)")
            } else {
                format!("{value}.0")
            };
            Some((
                format!("Ints and Floats never mix. Write `{float}` for `{value}`."),
                Fix::new(literal.span, float),
            ))
        };
        match (why, self.node(expected), self.node(found)) {
            (
                Why::Operand {
                    op: BinaryOp::Add,
                    op_span,
                    ..
                },
                Node::Variable(_),
                Node::String | Node::List(_),
            ) => Some((
                "`+` adds numbers. Join strings and lists with `++`.".to_owned(),
                Fix::new(op_span, "++"),
            )),
            (_, Node::Float, Node::Int) => as_float(written),
            (Why::Operand { op, left, .. }, Node::Int, Node::Float) if op != BinaryOp::Rem => {
                as_float(left)
            }
            _ => None,
        }
    }

    fn clash_error(
        &mut self,
        clash: Clash,
        span: Span,
        expected: TypeId,
        found: TypeId,
        why: Why,
    ) -> Diagnostic {
        let ([wanted, given], written) = (self.describe([expected, found]), self.excerpt(span));
        let reason = match clash {
            Clash::Infinite => {
                let hint = format!(
                    "The type of `{written}` would contain itself. Look for `:` in place of `++`, \
                     swapped arguments or a missing one; nested data needs a data type."
                );
                return self.conflict(span, [wanted, given], ConflictKind::Infinite, hint);
            }
            Clash::Lacks { of, ty } => match self.lacking_trait(of, ty, span) {
                Some(error) => return error,
                None => self.advice(&written, expected, found, why),
            },
            Clash::Field { label, is_missing: true } => Some(format!("It lacks the field `{}`.", self.program.label_name(label))),
            Clash::Field { label, is_missing: false } => Some(format!("It must not have the field `{}`.", self.program.label_name(label))),
            Clash::Tuple { size } => Some(format!("A tuple of {size} fits no other size, and has no `fst` or `snd`. {}", tuple_advice(size))),
            Clash::Escape(variable) => Some(self.too_general(variable)),
            Clash::Differ { expected: a, found: b } => match [a, b].into_iter().find(|ty| self.is_rigid(*ty)) {
                Some(variable) => Some(self.too_general(variable)),
                None if wanted.text == given.text => Some("These are two types with one name. Remove the program's own, or restate it exactly.".to_owned()),
                None if matches!([expected, found].map(|ty| self.node(ty)), [Node::Record(..), Node::Record(..)]) => {
                    let [a, b] = self.describe([a, b]);
                    Some(format!("Inside it, {b} stands where {a} is needed."))
                }
                None => self.advice(&written, expected, found, why),
            },
        };
        let context = self.context(why, &wanted.text);
        let hint = format!(
            "{context}, but `{written}` is {given}. {}",
            reason.unwrap_or_default()
        );
        self.conflict(
            span,
            [wanted, given],
            ConflictKind::Expression,
            hint.trim_end(),
        )
    }

    fn is_rigid(&self, ty: TypeId) -> bool {
        matches!(
            self.node(ty),
            Node::Variable(Variable { rigid: Some(_), .. })
        )
    }

    fn too_general(&self, variable: TypeId) -> String {
        let [name] = self.describe([variable]);
        format!(
            "In a signature, `{name}` stands for every type: write the actual type there, or remove the signature."
        )
    }

    /// The start of a hint, which says who wants the type.
    fn context(&self, why: Why, wanted: &str) -> String {
        match why {
            Why::Nothing => format!("{wanted} is needed here"),
            Why::Argument {
                function,
                args: [_],
                ..
            }
            | Why::Piped { function } => {
                format!("`{}` takes {wanted}", self.excerpt(function.span))
            }
            Why::Argument {
                function, position, ..
            } => format!(
                "Argument {} of `{}` must be {wanted}",
                position + 1,
                self.excerpt(function.span)
            ),
            Why::Operand { op, .. } => format!("`{}` needs {wanted} here", op.symbol()),
            Why::Negated => "Only a number can be negated".to_owned(),
            Why::Annotation => format!("The type after the `:` needs {wanted} here"),
            Why::Format { span } => format!("The format `{}` needs {wanted}", self.text(span)),
            Why::Condition => "A condition must be a Bool".to_owned(),
            Why::Clause => "A contract's clause must be a Bool".to_owned(),
            Why::Test => "A test must give a Bool".to_owned(),
            Why::Branch { first } => format!(
                "Every branch must be {wanted}, like `{}`",
                self.excerpt(first.span)
            ),
            Why::Element { items: [_] } => format!("The elements must be {wanted}"),
            Why::Element { .. } => {
                format!("Each word in a list is one element, and all must be {wanted}")
            }
            Why::RangeBound => "The ends of a range are Ints".to_owned(),
            Why::Generator => "`<-` in a comprehension draws from a list".to_owned(),
            Why::Field { label } => format!("The field `{}` is {wanted}", label.name),
            Why::Signature { name } => format!("The declared type of `{name}` needs {wanted} here"),
            Why::Redefined { name } => {
                format!("`{name}` is defined twice, so rename one. The first is {wanted}")
            }
            Why::AfterBind => format!("A block with `<-` must end in {wanted}"),
            Why::Awaited => "`await` takes the call of an `async fn`".to_owned(),
            Why::Spawned => "`spawn` takes a whole call or a function of `()`".to_owned(),
        }
    }

    /// How to turn what was found into what is wanted.
    fn advice(&self, written: &str, expected: TypeId, found: TypeId, why: Why) -> Option<String> {
        let is_data = |node: Node, name: &str| matches!(node, Node::Data(id, _) if &*self.program.data(id).name == name);
        let (wanted, given) = (self.node(expected), self.node(found));
        let argument = if written.contains(' ') && !written.starts_with(['(', '[', '"']) {
            format!("({written})")
        } else {
            written.to_owned()
        };
        let with = |function: &str| format!("Write `{function} {argument}`.");
        Some(match (wanted, given) {
            (Node::Function { .. }, Node::Function { .. }) | (Node::List(_), Node::List(_)) => {
                return None;
            }
            (_, Node::Function { .. }) if written.trim_start_matches('(').starts_with("range ") => {
                "Write `range from to step`, which stops before `to`, or `[from..to]`, which includes it.".to_owned()
            }
            (_, Node::Function { .. })
                if matches!(self.parameters_of(found).0[..], [only] if matches!(self.node(only), Node::Unit)) =>
            {
                format!("It is a function of `()`: call it, as in `{argument} ()`.")
            }
            (_, Node::Function { .. }) => {
                let missing = counted(self.parameters_of(found).0.len(), "more argument");
                format!(
                    "It needs {missing}; a call inside a list or an argument goes in parentheses, and so does a negative number."
                )
            }
            (Node::Float, Node::Int) => with("to_float"),
            (Node::Int, Node::Float) => match why {
                Why::Operand {
                    op: BinaryOp::Rem, ..
                } => format!(
                    "For Floats write `x - y * floor (x / y)`, and for an Int `to_int {argument}`."
                ),
                Why::Operand { .. } => {
                    format!("Write `to_int {argument}`, or make the other number a Float.")
                }
                _ => format!("Write `to_int {argument}` to drop its fraction."),
            },
            (Node::Int | Node::Float, Node::String) => {
                "Read a number from text with `parse_int` or `parse_float`.".to_owned()
            }
            (Node::Int, Node::Char) => with("ord"),
            (Node::Float, _) if self.is_big_int(found) => with("big_to_float"),
            (_, Node::Float) if self.is_big_int(expected) => with("big_from_float"),
            (_, Node::String) if self.is_big_int(expected) => {
                "Read a BigInt from text with `parse_big`.".to_owned()
            }
            (Node::Int, _) if self.is_big_int(found) => format!(
                "`big_to_int {argument}` gives a Result of an Int. A function of your own takes a \
                 BigInt if its signature says so, and it writes numbers as `big 2`."
            ),
            _ if self.is_big_int(expected) && is_data(given, "JsonValue") => with("json_big"),
            (Node::Char, Node::String) => "A Char is written in single quotes.".to_owned(),
            (Node::String, Node::List(_)) => {
                "Join strings with `str_join`, and Chars with `from_chars`.".to_owned()
            }
            (Node::List(_), Node::String) => {
                format!("A String is not a list. Write `chars {argument}`.")
            }
            (Node::Bool, Node::Int) => format!("Compare it, as in `{written} != 0`."),
            (Node::Data(a, _), Node::Data(b, _)) if a == b => return None,
            _ if is_data(given, "Result") => {
                "Take the value out with `case`, `<-` or `unwrap_or`.".to_owned()
            }
            _ if is_data(given, "Maybe") => {
                "Take the value out with `case` or `from_maybe`.".to_owned()
            }
            (Node::List(_), _) if is_data(given, "Map") => format!(
                "A Map is not a list. Write `entries {argument}`, or use `map_keys` or `map_values`."
            ),
            (Node::List(_), _) if is_data(given, "Set") => with("set_to_list"),
            (Node::List(_), _) if is_data(given, "Array") => with("array_to_list"),
            (Node::List(_), _) if is_data(given, "Heap") => with("heap_to_list"),
            (Node::List(_), _) if is_data(given, "Bytes") => with("bytes_to_list"),
            (Node::List(_), _) if is_data(given, "Dict") => with("dict_items"),
            (_, Node::List(_)) if is_data(wanted, "Array") => with("array_from_list"),
            (_, Node::List(_)) if is_data(wanted, "Set") => with("set_from_list"),
            (_, Node::List(_)) if is_data(wanted, "Heap") => with("heap_from_list"),
            (_, Node::List(_)) if is_data(wanted, "Dict") => with("dict_from_list"),
            (_, Node::List(_)) if is_data(wanted, "Bytes") => with("bytes_from_list"),
            (_, Node::String) if is_data(wanted, "Bytes") => with("to_utf8"),
            (Node::String, _) if is_data(given, "Bytes") => {
                format!("`from_utf8 {argument}` gives a Result of their text.")
            }
            (Node::Function { param, .. }, _) if matches!(self.node(param), Node::Unit) => {
                format!("Write `(\\_ -> {written})`, so that it runs only when it is called.")
            }
            _ if is_data(given, "Task") => with("await"),
            (Node::String, _) if is_data(given, "JsonValue") => with("json_str"),
            (Node::Int, _) if is_data(given, "JsonValue") => with("json_num"),
            (Node::Float, _) if is_data(given, "JsonValue") => with("json_float"),
            (Node::List(_), _) if is_data(given, "JsonValue") => with("json_arr"),
            _ if is_data(wanted, "Result") => with("Ok"),
            _ if is_data(wanted, "Maybe") => with("Just"),
            (Node::Record(..), _) if is_data(given, "Pair") => {
                "A Pair is no tuple: read it with `fst` and `snd`.".to_owned()
            }
            (_, Node::Record(..)) if is_data(wanted, "Pair") => {
                "Make a Pair with `MkPair a b`.".to_owned()
            }
            (Node::String, _) => with("show"),
            (Node::List(_), _) => format!("A list of one element is written `[{argument}]`."),
            _ => return None,
        })
    }

    /// The error for a type without a trait. One that is just no number, or no sequence, is a
    /// plain mismatch instead.
    fn lacking_trait(&mut self, of: TraitId, ty: TypeId, span: Span) -> Option<Diagnostic> {
        let ([shown], need) = (self.describe([ty]), self.known.need_of(of));
        let name = self.program.trait_(of).name.clone();
        let wanted = Described::loosely(Shape::Other, &*name);
        if self.is_rigid(ty) {
            let (wanted, why) = match need {
                Needs::NUM => (Described::number(), ConflictKind::Expression),
                Needs::SEQ => (Described::sequence(), ConflictKind::Expression),
                _ => (wanted, ConflictKind::Unconstrained),
            };
            let hint = format!(
                "`{shown}` stands for every type. Add the constraint `? {name} {shown}` where it is declared."
            );
            let declared = self
                .enclosing_variables
                .iter()
                .find(|variable| variable.ty == ty);
            let fix = declared
                .and_then(|variable| variable.signature)
                .filter(|signature| signature.span.file == span.file)
                .map(|signature| {
                    let separator = if signature.constraints.is_empty() {
                        " ?"
                    } else {
                        ","
                    };
                    Fix::new(
                        signature.span.after(),
                        format!("{separator} {name} {shown}"),
                    )
                });
            return Some(
                self.conflict(span, [wanted, shown], why, hint)
                    .with_fixes(fix),
            );
        }
        let (why, hint) = match need {
            Needs::NUM | Needs::SEQ => return None,
            Needs::NONE if self.known.is_json(of) => {
                let hint = format!(
                    "JSON holds plain data, and the type at `{}` is or holds {shown}. Give a \
                     function its arguments, or use a record of just the data.",
                    self.excerpt(span)
                );
                (ConflictKind::NoJson, hint)
            }
            Needs::NONE => {
                let text = &shown.text;
                let head = if text.contains(' ') && !text.starts_with(['(', '{']) {
                    format!("({text})")
                } else {
                    text.clone()
                };
                let hint = format!(
                    "Add `impl {name} {head}` with its methods, or pass a type that has one."
                );
                (ConflictKind::NoImpl, hint)
            }
            _ => {
                let is_function = matches!(self.node(ty), Node::Function { .. });
                let hint = format!(
                    "If `{}` lacks an argument, give it. Otherwise compare only the data, or write \
                     an `impl {name}`.",
                    self.excerpt(span)
                );
                (ConflictKind::Incomparable { is_function }, hint)
            }
        };
        Some(self.conflict(span, [wanted, shown], why, hint))
    }
}
