//! Calls of methods and of the library: choosing an instance or a row, and converting the lists.

use super::Emitter;
use super::names::snake_case;
use super::row::filled;
use crate::Integers;
use crate::ast::{Flow, Literal, Method, Row, Selector, TypeExpr};
use crate::infer::globals::{Global, Implementation, OWN, Origin};
use crate::infer::types::{FOLDABLE, Type, classes_of, looked_up};
use crate::order::mentions;
use crate::refusal::{Refusal, Refused};
use crate::streams::{stream_row, takes_stream};
use crate::strings::is_list;
use crate::term::{Form, Term};

/// Haskell reads all of these functions' lists too, so a stream that they get has an end.
const READ_TO_THE_END: &[&str] = &[
    "sum",
    "product",
    "length",
    "genericLength",
    "maximum",
    "minimum",
    "maximumBy",
    "minimumBy",
    "last",
    "reverse",
    "sort",
    "sortBy",
    "sortOn",
    "foldl",
    "foldl'",
    "foldl1",
    "foldl1'",
    "putStr",
    "putStrLn",
    "mapM_",
    "forM_",
    "Map.fromList",
    "Map.fromListWith",
    "Set.fromList",
];

/// With these an Integer can grow beyond its operands.
const GROWING: &[&str] = &[
    "+",
    "-",
    "*",
    "^",
    "subtract",
    "product",
    "lcm",
    "shiftL",
    "bit",
    "read",
    "readMaybe",
    "reads",
    "shift",
    "setBit",
];

/// On an Int these may wrap around. They have a row for that, or equations that call one.
const WRAPPING: &[&str] = &["+", "-", "*", "^", "subtract", "sum", "product"];

/// `zip xs (tail xs)` never asks for the tail of an empty list.
fn without_failing_tail(list: Term) -> Term {
    let drop_one = || Term::call("drop", vec![Term::literal("1")]);
    match list.args_of("tail") {
        Some([inner]) => drop_one().apply(vec![without_failing_tail(inner.clone())]),
        _ if list.is_library("tail") => drop_one(),
        _ => list,
    }
}

/// Whether a signature says that this is a list, or a container that may be one.
fn is_list_or_container(ty: &TypeExpr) -> bool {
    let (head, args) = ty.as_call();
    is_list(ty) || matches!(head, TypeExpr::Variable(_)) && !args.is_empty()
}

/// One use of a method.
struct Use<'a> {
    method: &'a Method,
    /// The signature's types of the parameters and then of the result.
    written: Vec<&'a TypeExpr>,
    params: Vec<Type>,
    result: Type,
    /// The types of the constrained variables that choose a row.
    chosen_by: Vec<Type>,
    /// The type of its variable in `Ord`.
    ordered: Option<Type>,
}

impl<'a> Emitter<'a, '_> {
    fn use_of(&mut self, (method, origin): (&'a Method, Origin), ty: Type) -> Refused<Use<'a>> {
        let (mut variables, mut found) = (Vec::new(), Vec::new());
        let general = self
            .inference
            .declared(&method.signature, origin, &mut variables)?;
        self.inference.types.match_up(general, ty, &mut found);
        let (mut chosen_by, mut ordered) = (Vec::new(), None);
        for (class, name) in &method.signature.context {
            let is_structural = matches!(class.as_str(), "Eq" | "Ord" | "Foldable");
            let variable = variables.iter().find(|(own, _)| own == name);
            let constrained = variable.and_then(|&(_, variable)| looked_up(&found, variable));
            if !is_structural || origin == Origin::Program {
                chosen_by.extend(constrained);
            }
            if class == "Ord" {
                ordered = constrained;
            }
        }
        let written = method.signature.ty.arrow_parts();
        let (params, result) = self.inference.types.split_function(ty, written.len() - 1);
        if params.len() + 1 != written.len() {
            return Err(Refusal::too_complex(self.site));
        }
        Ok(Use {
            method,
            written,
            params,
            result,
            chosen_by,
            ordered,
        })
    }

    /// A call with as many arguments as the method's signature has.
    pub(super) fn method(
        &mut self,
        method: (&'a Method, Origin),
        ty: Type,
        mut args: Vec<Term>,
    ) -> Refused<Term> {
        let used = self.use_of(method, ty)?;
        let name = if method.1 == Origin::Library {
            method.0.name.as_str()
        } else {
            ""
        };
        self.check_holds_no_action(used.result)?;
        if name == "print" {
            let shown = self.shown(args.remove(0), used.params[0])?;
            return Ok(Term::call("print", vec![shown]));
        }
        if name.starts_with("zip") || matches!(name, "<*>" | "ap") {
            let first_list = usize::from(name.starts_with("zipWith"));
            for arg in &mut args[first_list + 1..] {
                *arg = without_failing_tail(std::mem::replace(arg, Term::unit()));
            }
        }
        self.note_growth(name, &used, &args);
        let is_structural = matches!(method.0.signature.context.first(), Some((class, _)) if class == "Eq" || class == "Ord");
        let head = used
            .chosen_by
            .first()
            .map(|&ty| self.inference.types.head(ty));
        let mut implementation = None;
        if let (Some(head), false) = (head, is_structural) {
            implementation = self.inference.globals.instance(method, &head);
        }
        if implementation.is_none() {
            if let Some(term) = self.by_stream_row(&used, &args)? {
                return Ok(term);
            }
            if let Some(row) = self.row(&used, &args) {
                let args = self.as_lists(&used, args, true)?;
                let mut term = filled(&row.template, &args);
                if !mentions(&row.template, "_1") && !mentions(&row.template, "_2") {
                    term = term.apply(args);
                }
                return Ok(self.as_result(&used, term, true));
            }
        }
        // Its equations and those of `fromIntegral` would call each other.
        let is_plain_number =
            ["Int", "Integer", "Double", "Float"].contains(&self.held_as(used.result).as_str());
        if name == "fromInteger" && implementation.is_none() && !is_plain_number {
            return Err(self.no_instance(&used));
        }
        let default = method.0.default.as_ref().map(|binding| Implementation {
            method,
            instance: None,
            binding,
            origin: method.1,
        });
        let Some(implementation) = implementation.or(default) else {
            return Err(self.no_instance(&used));
        };
        self.check_holds_no_action(ty)?;
        let args = self.as_lists(&used, args, false)?;
        let term = self.implemented(implementation, ty)?.apply(args);
        Ok(self.as_result(&used, term, false))
    }

    /// Calls a function of the library on one value of a given type.
    pub(super) fn call_library(
        &mut self,
        name: &str,
        (value, param): (Term, Type),
        result: Type,
    ) -> Refused<Term> {
        let Some(Global::Method(method, origin)) =
            self.inference.globals.value(name, Origin::Library)
        else {
            return Err(Refusal::unknown_name(self.site, name));
        };
        let ty = self.inference.types.function(&[param], result);
        self.method((method, origin), ty, vec![value])
    }

    pub(super) fn implemented(&mut self, found: Implementation<'a>, ty: Type) -> Refused<Term> {
        self.inference.implementation(found)?;
        let mut base = snake_case(&crate::library::spoken(&found.method.0.name));
        if let Some(instance) = found.instance {
            let own = self.inference.globals.instance_type(instance, found.origin);
            base = format!("{base}_{}", snake_case(super::type_text::word(&own)));
        }
        let name = self.copy_of(
            (0, found.binding, found.origin),
            ty,
            |names, is_first, words| match is_first {
                true => names.top(&base, false),
                false => names.top(&format!("{base}_{words}"), false),
            },
        )?;
        if self.is_action(ty) {
            return Ok(Term::name(&name).apply(vec![Term::unit()]));
        }
        Ok(Term::name(&name))
    }

    fn no_instance(&self, used: &Use) -> Refusal {
        let types: Vec<String> = used
            .chosen_by
            .iter()
            .map(|&ty| self.type_text(ty, &mut Vec::new()))
            .collect();
        Refusal::new(
            self.site,
            format!(
                "`{}` has no translation for `{}`",
                used.method.name,
                types.join("` and `")
            ),
            "Write a function for this type, and call that.",
        )
    }

    fn note_growth(&mut self, name: &str, used: &Use, args: &[Term]) {
        let is_integer = used
            .chosen_by
            .first()
            .is_some_and(|&ty| self.held_as(ty) == "Integer");
        let constants = args.iter().filter(|arg| arg.is_constant()).count();
        let is_bounded = match name {
            "+" | "-" | "subtract" => constants > 0,
            "*" => constants > 1,
            _ => false,
        };
        self.may_outgrow |= is_integer && GROWING.contains(&name) && !is_bounded;
    }

    fn row(&self, used: &Use<'a>, args: &[Term]) -> Option<&'a Row> {
        // Only under an instance of its own can a program tell which of two equal values it gets.
        let has_own_order = self
            .inference
            .globals
            .program
            .instances
            .iter()
            .any(|it| it.class == "Ord");
        if has_own_order && matches!(used.method.name.as_str(), "max" | "maximum") {
            return None;
        }
        let mut heads: Vec<String> = used.chosen_by.iter().map(|&ty| self.held_as(ty)).collect();
        if self.plan.integers == Integers::Wrapping
            && WRAPPING.contains(&used.method.name.as_str())
            && let Some(first) = heads.first_mut().filter(|first| *first == "Int")
        {
            *first = "Wrapping".to_owned();
        }
        let fits = |names: &Vec<String>| {
            names
                .iter()
                .zip(&heads)
                .all(|(name, head)| name == "_" || name == head)
        };
        used.method.rows.iter().find(|row| match &row.selector {
            Selector::Types(alternatives) => alternatives.iter().any(fits),
            Selector::Lazy => {
                let is_delayed_work =
                    |term: &Term| matches!(term.form, Form::Delay) && !term.parts[0].is_constant();
                filled(&row.template, args)
                    .parts
                    .iter()
                    .any(is_delayed_work)
            }
            Selector::Nan => {
                self.plan.may_make_nan && used.ordered.is_some_and(|ty| self.may_hold_float(ty))
            }
            Selector::Stream(_) => false,
        })
    }

    /// The fields of the program's own types are not looked at.
    fn may_hold_float(&self, ty: Type) -> bool {
        let (name, args) = self.inference.types.parts(ty);
        name.starts_with(OWN)
            || matches!(self.held_as(ty).as_str(), "Double" | "Float")
            || args.iter().any(|&arg| self.may_hold_float(arg))
    }

    fn by_stream_row(&mut self, used: &Use<'a>, args: &[Term]) -> Refused<Option<Term>> {
        let Some((flow, row)) = stream_row(used.method) else {
            return Ok(None);
        };
        let positions: Vec<usize> = (0..args.len())
            .filter(|&it| takes_stream(row, it))
            .collect();
        let is_wanted = match flow {
            Flow::Always => true,
            Flow::Long => self.is_stream(used.result),
            Flow::IfAny | Flow::IfAll if self.is_stream(used.result) => true,
            _ => positions.iter().any(|&it| self.is_stream(used.params[it])),
        };
        if !is_wanted {
            return Ok(None);
        }
        if used.method.name.starts_with("enumFrom") {
            return self.counted(used, args);
        }
        let mut args = args.to_vec();
        for (position, arg) in args.iter_mut().enumerate() {
            let term = std::mem::replace(arg, Term::unit());
            *arg = match (
                positions.contains(&position),
                self.is_stream(used.params[position]),
            ) {
                (true, false) => {
                    Term::call("stream_of", vec![self.as_list(used, position, term, true)?])
                }
                (true, true) => term,
                (false, _) => self.as_list(used, position, term, true)?,
            };
        }
        let term = filled(&row.template, &args);
        if !used
            .written
            .last()
            .is_some_and(|result| is_list_or_container(result))
        {
            return Ok(Some(term));
        }
        Ok(Some(self.converted(term, true, used.result)))
    }

    /// A range as a stream. One of anything but numbers is finite, and is made as a list.
    fn counted(&mut self, used: &Use<'a>, args: &[Term]) -> Refused<Option<Term>> {
        let (element, name) = (used.params[0], used.method.name.as_str());
        let held = self.held_as(element);
        let is_whole = held == "Int" || held == "Integer";
        if !is_whole && (name.ends_with("To") || held != "Double" && held != "Float") {
            return Ok(None);
        }
        let one = self.literal(&Literal::Whole("1".to_owned()), element)?;
        let mut args = args.to_vec();
        let function = match name {
            "enumFrom" if held == "Int" => "stream_from",
            "enumFrom" => "stream_by",
            "enumFromThen" => "stream_from_then",
            "enumFromTo" => "stream_up_to",
            _ => "stream_from_then_to",
        };
        if matches!(function, "stream_by" | "stream_up_to") {
            args.insert(0, one);
        }
        Ok(Some(self.converted(
            Term::call(function, args),
            true,
            used.result,
        )))
    }

    fn as_lists(&self, used: &Use, args: Vec<Term>, is_row: bool) -> Refused<Vec<Term>> {
        let args = args.into_iter().enumerate();
        args.map(|(position, arg)| self.as_list(used, position, arg, is_row))
            .collect()
    }

    /// An argument as the List that the function takes. Equations are written anew for each
    /// container, and so take one as it is.
    fn as_list(&self, used: &Use, position: usize, arg: Term, is_row: bool) -> Refused<Term> {
        let (written, ty) = (used.written[position], used.params[position]);
        let name = used.method.name.as_str();
        if self.is_stream(ty) && name.starts_with("show") {
            return Ok(Term::call("stream_to_list", vec![arg]));
        }
        if name.starts_with("show") && self.is_string(ty) {
            return Ok(self.without_string(arg, ty));
        }
        if !is_list_or_container(written) || written.head_name().is_none() && !is_row {
            return Ok(arg);
        }
        let arg = self.with_elements(self.without_string(arg, ty), written, ty, "chars");
        if self.is_stream(ty) {
            if !READ_TO_THE_END.contains(&name) {
                return Err(Refusal::endless(
                    self.site,
                    &format!("`{name}` would read all of an endless one"),
                ));
            }
            return Ok(Term::call("stream_to_list", vec![arg]));
        }
        let is_foldable = used
            .method
            .signature
            .context
            .iter()
            .any(|(class, variable)| {
                classes_of(class) & FOLDABLE != 0
                    && matches!(written.as_call().0, TypeExpr::Variable(own) if own == variable)
            });
        let to_list = match self.held_as(ty).as_str() {
            _ if !is_foldable => return Ok(arg),
            "[]" => return Ok(arg),
            "Set" => "set_to_list",
            "Map" => "map_values",
            "Maybe" => "maybe_to_list",
            "Array" => "table_elements",
            _ => {
                let message = format!(
                    "`{name}` has no translation for `{}`",
                    self.type_text(ty, &mut Vec::new())
                );
                return Err(Refusal::new(self.site, message, "Make a list of it first."));
            }
        };
        Ok(Term::call(to_list, vec![arg]))
    }

    fn as_result(&self, used: &Use, term: Term, is_row: bool) -> Term {
        let has_list = used.written.last().is_some_and(|result| {
            is_list_or_container(result) && (is_row || result.head_name().is_some())
        });
        if has_list {
            let term = self.with_elements(
                term,
                used.written[used.params.len()],
                used.result,
                "from_chars",
            );
            return self.converted(term, false, used.result);
        }
        term
    }

    /// Converts the elements of a list, where the signature has lists and the program Strings.
    fn with_elements(&self, list: Term, written: &TypeExpr, ty: Type, conversion: &str) -> Term {
        let holds_lists =
            is_list(written) && written.as_call().1.first().is_some_and(|it| is_list(it));
        if holds_lists
            && self
                .inference
                .types
                .parts(ty)
                .1
                .iter()
                .any(|&it| self.is_string(it))
        {
            return Term::call("map", vec![Term::library(conversion), list]);
        }
        list
    }
}
