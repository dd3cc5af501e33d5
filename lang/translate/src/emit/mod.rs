//! Finds the types and writes the code, in one walk over the program.
//!
//! Wherever values meet, a slot keeps the join of their types. The walk is repeated until no slot
//! changes. Only the last one counts, so an earlier one may write nonsense and refuse what it likes.

mod assign;
mod border;
mod call;
mod callback;
mod change;
mod collection;
mod collector;
mod compare;
mod comprehension;
mod convert;
mod display;
mod entries;
mod expr;
mod flow;
mod freshness;
mod literal;
mod loops;
mod operator;
mod order;
mod sharing;
mod slice;
mod subscript;

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::ast::{FunctionId, Language, NodeId, Span, Var};
use crate::code::{self, Code, InstanceId, Line};
use crate::library::{Boxes, Facts, Literals};
use crate::outside::Setting;
use crate::prepare::Program;
use crate::refusal::Refusal;
use crate::types::{Absent, Class, Classes, Mark, Precision, Sequence, Type};
use crate::{Integers, Options};

pub(crate) use border::OURS;
pub(crate) use call::Instance;
pub(crate) use change::{Change, Gives};
pub(crate) use collection::Items;
pub(crate) use convert::effect_then;
use entries::Assumptions;
pub(crate) use entries::{Entry, Target};
pub(crate) use literal::is_field_name;
pub(crate) use loops::range_list;
use sharing::{Sharing, Watch};

const MAX_WALKS: usize = 60;
/// How many bytes of source may be translated again, to try other types for uncalled functions.
const MAX_REVISED_BYTES: usize = 64 << 10;

#[derive(Clone, Debug)]
pub(crate) struct Value {
    pub code: Code,
    pub ty: Type,
}

impl Value {
    pub fn new(code: Code, ty: Type) -> Value {
        Value { code, ty }
    }

    pub fn never() -> Value {
        Value::new(code::unit(), Type::Never)
    }
}

pub(crate) enum Stop {
    /// An operand has no type yet.
    Pending,
    Refused(Refusal),
}

pub(crate) type Outcome<T = Value> = Result<T, Stop>;

/// A node of the program, in one instance of its function, and a count of what it has asked for.
type Site = (Option<InstanceId>, NodeId, u32);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Slot {
    Site(Site),
    Variable(Site, Var),
    /// Of the functions of a class. The result comes after any parameter.
    Signature(Class, usize),
    /// Of all that `JSON.stringify` is given.
    Json,
    /// A type variable of the Synoema around the program.
    Shared(u32),
}

/// What is known at one point of a function.
#[derive(Clone, Default)]
pub(crate) struct Env {
    pub types: BTreeMap<Var, Type>,
    pub facts: Facts,
    sharing: Sharing,
}

/// The function that is being written.
#[derive(Default)]
pub(crate) struct Frame {
    instance: Option<InstanceId>,
    pub env: Env,
    node: NodeId,
    asked: u32,
    /// What a refusal points at.
    pub span: Span,
    /// The code may run many times.
    pub is_repeated: bool,
    /// The variables that the statement has read so far.
    reads: Vec<(Var, Span)>,
    watches: Vec<Watch>,
}

pub(crate) struct Translator<'p> {
    pub program: &'p Program,
    setting: &'p Setting,
    assumptions: &'p mut Assumptions,
    pub options: Options,
    pub classes: Classes,
    pub frame: Frame,
    pub literals: Literals,
    pub boxes: Boxes,
    sites: FxHashMap<Site, Class>,
    slots: FxHashMap<Slot, Type>,
    joins: FxHashMap<Site, Sharing>,
    instances: Vec<Instance>,
    /// The functions and the shared type variables whose types are assumed.
    uncalled: Vec<FunctionId>,
    assumed_variables: BTreeSet<u32>,
    /// The rest is of one walk.
    walk: usize,
    constants: BTreeMap<Var, Value>,
    /// What to call the variables that come after the program's own.
    temporaries: Vec<Rc<str>>,
    refusal: Option<Refusal>,
    pending: Option<Span>,
    /// The precision that might avoid what was refused.
    wanted: Cell<Precision>,
    /// The collections from which an element of no type was read.
    unfilled: Vec<Class>,
    /// The type variables of Synoema's that nothing has filled.
    unbound: Vec<u32>,
}

/// The code of a whole program.
pub(crate) struct Emitted {
    /// Those that are not used have no code.
    pub instances: Vec<Instance>,
    pub constants: BTreeMap<Var, Code>,
    pub main: Option<Code>,
    pub entries: Vec<Entry>,
    pub temporaries: Vec<Rc<str>>,
    /// One that is needed though nothing calls it.
    pub comparison_helper: Option<&'static str>,
}

pub(crate) fn emit(
    program: &Program,
    setting: &Setting,
    options: Options,
) -> Result<Emitted, Refusal> {
    let mut assumptions = Assumptions::default();
    let ends = program.functions.iter().map(|it| it.statement.end as usize);
    let mut revisions = MAX_REVISED_BYTES / ends.max().unwrap_or(0).max(1024);
    // What is said is what stopped the likeliest types.
    let mut first_refusals = BTreeMap::new();
    loop {
        let refusal = match emit_assuming(program, setting, options, &mut assumptions) {
            Ok(emitted) => return Ok(emitted),
            Err(refusal) => refusal,
        };
        let first = first_refusals.entry(assumptions.blamed).or_insert(refusal);
        if revisions == 0 || first.is_undefined || !assumptions.revise() {
            return Err(first.clone());
        }
        revisions -= 1;
    }
}

fn emit_assuming(
    program: &Program,
    setting: &Setting,
    options: Options,
    assumptions: &mut Assumptions,
) -> Result<Emitted, Refusal> {
    // A Float cannot hold the integers for which a program is made wide.
    let is_wide = options.integers == Integers::Wide && program.language == Language::Python;
    let mut precision = Precision {
        splits_calls: is_wide,
        keeps_numbers: is_wide,
        has_only_lists: program.language == Language::JavaScript,
        ..Precision::default()
    };
    let mut first_refusal = None;
    loop {
        let tried = precision;
        let refusal = match emit_with(program, setting, options, assumptions, &mut precision) {
            Ok(emitted) => return Ok(emitted),
            Err(refusal) => first_refusal.take().unwrap_or(refusal),
        };
        if precision == tried {
            return Err(refusal);
        }
        first_refusal = Some(refusal);
    }
}

/// After a refusal, `precision` is the one to try next. It only ever grows.
fn emit_with(
    program: &Program,
    setting: &Setting,
    options: Options,
    assumptions: &mut Assumptions,
    precision: &mut Precision,
) -> Result<Emitted, Refusal> {
    let mut translator = Translator {
        program,
        setting,
        assumptions,
        options,
        classes: Classes::default(),
        frame: Frame::default(),
        literals: Literals::of(program, &setting.text),
        boxes: Boxes::default(),
        sites: FxHashMap::default(),
        slots: FxHashMap::default(),
        joins: FxHashMap::default(),
        instances: Vec::new(),
        uncalled: Vec::new(),
        assumed_variables: BTreeSet::new(),
        walk: 0,
        constants: BTreeMap::new(),
        temporaries: Vec::new(),
        refusal: None,
        pending: None,
        wanted: Cell::default(),
        unfilled: Vec::new(),
        unbound: Vec::new(),
    };
    translator.classes.precision = *precision;
    let mut is_filler_to_blame = false;
    while translator.walk < MAX_WALKS {
        let main = translator.walk_program();
        let entries = translator.entries();
        if !translator.classes.is_changed && translator.pending.is_some() {
            is_filler_to_blame |= translator.refusal.is_none() && !translator.unfilled.is_empty();
            for class in std::mem::take(&mut translator.unfilled) {
                translator.classes.mark(class, Mark::Unfilled);
            }
        }
        if !translator.classes.is_changed {
            translator.assume_more();
        }
        if !translator.classes.is_changed {
            let mut wanted = translator.wanted.get();
            if wanted == *precision && is_filler_to_blame {
                wanted.filler = wanted.filler.next();
            }
            *precision = wanted;
            return translator.finish(main, entries);
        }
    }
    Err(Refusal::new(
        translator.frame.span,
        "The types of this program's values do not settle",
        "Keep each variable to one type.",
    ))
}

impl Translator<'_> {
    fn walk_program(&mut self) -> Option<Code> {
        self.walk += 1;
        self.classes.is_changed = false;
        (self.refusal, self.pending) = (None, None);
        self.wanted.set(self.classes.precision);
        self.temporaries.clear();
        let known = self.setting.known.iter();
        self.temporaries.extend(known.map(|it| it.name.clone()));
        self.unfilled.clear();
        self.unbound.clear();
        self.frame = Frame::default();
        for instance in &mut self.instances {
            instance.code = None;
        }
        let mut constants: Vec<_> = self.program.constants.iter().collect();
        constants.sort_by_key(|(_, (span, _))| *span);
        for (var, (span, value)) in constants {
            let value = self.expr(value);
            self.frame.span = *span;
            let storable = self.check_storable(&value.ty);
            self.settle(storable);
            self.freeze(&value.ty);
            self.constants.insert(*var, value);
        }
        self.script()
    }

    fn finish(self, main: Option<Code>, entries: Vec<Entry>) -> Result<Emitted, Refusal> {
        if let Some(refusal) = self.refusal {
            return Err(refusal);
        }
        if let Some(span) = self.pending {
            return Err(Refusal::new(
                span,
                "Nothing shows the type of this value, so its meaning is in doubt",
                "Call the function with a value, or write it in Synoema with a signature.",
            ));
        }
        let comparison_helper = self.comparison_helper();
        let constants = self.constants.into_iter();
        Ok(Emitted {
            instances: self.instances,
            constants: constants.map(|(var, value)| (var, value.code)).collect(),
            main,
            entries,
            temporaries: self.temporaries,
            comparison_helper,
        })
    }

    pub fn is_python(&self) -> bool {
        self.program.language == Language::Python
    }

    /// What a function gives when it returns nothing.
    pub fn nothing(&self) -> Value {
        let absent = if self.is_python() {
            Absent::Null
        } else {
            Absent::Undefined
        };
        Value::new(code::unit(), Type::None(absent))
    }

    /// Stops at the expression that is being written.
    pub fn refuse<T>(&self, message: impl Into<String>, hint: impl Into<String>) -> Outcome<T> {
        Err(Stop::Refused(Refusal::new(self.frame.span, message, hint)))
    }

    /// Refuses an operation, such as "`len`", on a value of this type.
    pub fn misfit<T>(&self, operation: &str, ty: &Type) -> Outcome<T> {
        let mut wanted = self.wanted.get();
        if ty.has(&|part| *part == Type::Mixed) && self.is_python() {
            wanted.keeps_numbers = self.classes.precision.splits_calls;
            wanted.splits_calls = true;
        }
        wanted.keeps_sequences |= ty.has(&|part| part.is_sequence(Sequence::Several));
        self.wanted.set(wanted);
        let hint = match ty {
            Type::Never => return Err(Stop::Pending),
            Type::Any => "Give the value one type, or declare a data type with a variant for each.",
            Type::Mixed => "Keep it an Int or a Float, and convert with `to_float` or `to_int`.",
            Type::Maybe(..) | Type::None(_) => {
                "Take the value out of its `Maybe` with `case` first."
            }
            _ => {
                "Nothing converts by itself here: use `show`, `parse_int`, `to_float` or `to_int`."
            }
        };
        self.refuse(
            format!("{operation} of {} has no exact translation", ty.describe()),
            hint,
        )
    }

    /// Notes why something stopped, so that the walk can go on.
    pub fn settle<T>(&mut self, outcome: Outcome<T>) -> Option<T> {
        match outcome {
            Ok(value) => return Some(value),
            Err(Stop::Pending) => _ = self.pending.get_or_insert(self.frame.span),
            Err(Stop::Refused(refusal)) => _ = self.refusal.get_or_insert(refusal),
        }
        None
    }

    /// Does some work on behalf of a node.
    fn at<T>(&mut self, node: NodeId, span: Span, work: impl FnOnce(&mut Self) -> T) -> T {
        sno_budget::checkpoint();
        let outer = (self.frame.node, self.frame.asked, self.frame.span);
        // A node that a rule has made has no number, and counts as part of the one around it.
        if node == 0 {
            return work(self);
        }
        (self.frame.node, self.frame.asked, self.frame.span) = (node, 0, span);
        let result = work(self);
        (self.frame.node, self.frame.asked, self.frame.span) = outer;
        result
    }

    fn site(&mut self) -> Site {
        self.frame.asked += 1;
        (self.frame.instance, self.frame.node, self.frame.asked)
    }

    /// The class of a collection that this node makes. It is the same in each walk.
    pub fn class(&mut self) -> Class {
        let site = self.site();
        *self.sites.entry(site).or_insert_with(|| self.classes.add())
    }

    fn slot(&self, slot: Slot) -> Type {
        self.slots.get(&slot).cloned().unwrap_or(Type::Never)
    }

    /// Adds a type to a slot, and gives all that it holds.
    fn fill(&mut self, slot: Slot, ty: &Type) -> Type {
        let old = self.slot(slot);
        let new = self.classes.join(&old, ty);
        if new != old {
            self.classes.is_changed = true;
            self.slots.insert(slot, new.clone());
        }
        new
    }

    /// Notes a type that is written as JSON, and gives the join of them all.
    pub fn written_as_json(&mut self, ty: &Type) -> Type {
        self.fill(Slot::Json, &ty.widened().without_classes())
    }

    /// The type of a value that feeds itself, as the total of a fold does. `step` makes the next
    /// value from one of that type. Gives the first value and the next one, both converted to it.
    pub fn accumulate(
        &mut self,
        first: Value,
        step: impl FnOnce(&mut Self, &Type) -> Outcome,
    ) -> Outcome<(Value, Code)> {
        let slot = Slot::Site(self.site());
        let ty = self.fill(slot, &first.ty.widened());
        let next = step(self, &ty);
        let next = self.settle(next).unwrap_or_else(Value::never);
        let ty = self.fill(slot, &next.ty.widened());
        Ok((self.converted(first, &ty), self.convert(next, &ty)))
    }

    /// A new variable, for which `name` is a wish.
    pub fn temporary(&mut self, name: &str) -> Var {
        self.temporaries.push(name.into());
        Var((self.program.variables.len() + self.temporaries.len() - 1) as u32)
    }

    pub fn local(&mut self, name: &str) -> Code {
        self.temporary(name).into()
    }

    /// Code that may be written twice. What is not is bound in `lines`.
    pub fn named(&mut self, code: Code, name: &str, lines: &mut Vec<Line>) -> Code {
        if code.is_trivial() {
            return code;
        }
        let local = self.local(name);
        lines.push(Line::Bind(local.clone(), code));
        local
    }

    /// Lets `body` write a value as often as it likes.
    pub fn with_named(
        &mut self,
        value: Value,
        body: impl FnOnce(&mut Self, Value) -> Outcome,
    ) -> Outcome {
        let mut lines = Vec::new();
        let code = self.named(value.code, "value", &mut lines);
        let result = body(self, Value::new(code, value.ty))?;
        Ok(Value::new(code::block(lines, result.code), result.ty))
    }
}
