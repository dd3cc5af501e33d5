//! What one lowering knows: its types, shapes, constants and functions, and its budget.

use crate::emit::Code;
use crate::in_place::Arrays;
use crate::intern::{Interner, Table};
use crate::layout::{Shape, Static, Variant};
use crate::mir::{Func, FuncId, ShapeId, StaticId, Ty, check};
use crate::mono::Type;
use crate::pipeline::Pass;
use crate::places::Places;
use crate::target::Target;
use rustc_hash::{FxHashMap, FxHashSet};
use sno_std::table::{Intrinsic, LibraryFn};
use sno_syntax::{Code as ErrorCode, Diagnostic, Span};
use sno_types::{DefId, Program, TraitId};
use std::rc::Rc;
use std::sync::Arc;

/// Functions in one program, counting each type at which one is used.
const MAX_FUNCTIONS: usize = 60_000;
/// Units of work in one lowering. A unit is about one node visited by a pass that could run away.
const MAX_WORK: usize = 30_000_000;

/// Says how a function is made. Equal keys are the same function.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Key {
    /// A definition at one type. For a value, this computes it.
    Instance(DefId, Ty),
    /// Gives a top-level value, computing it on first use.
    Once(DefId, Ty),
    /// A function whose maker stores its body: a lambda, a local function, a loop, a continuation.
    Lifted(u32),
    Derived(Derived, Ty),
    /// As `Derived`, for the start of a value in a trace.
    Brief(Derived, Ty),
    /// Reports an overflow.
    Overflow {
        takes_site: bool,
    },
    /// Calls any closure of a type with so many arguments. Its body needs the whole program.
    Apply(Ty, u32),
    /// What `pmap` asks about closures of a type. These too need the whole program.
    HasEffects(Ty),
    ValuesUsed(Ty),
    /// What `Apply` does for closures of one shape.
    ApplyShape(ShapeId, u32),
    /// A function whose parameters at these positions are cells of known shapes, passed as their fields.
    Specialised(FuncId, Vec<(u32, ShapeId)>),
}

/// A function generated from the structure of a type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Derived {
    Show,
    /// As a constructor's field, in parentheses where it needs them.
    ShowField,
    /// The elements of a list, and the closing bracket.
    ShowElements,
    Equal,
    Compare(Unordered),
    /// Hands the parts of a key to a sink of this type.
    KeyParts(Ty),
}

/// What an ordering makes of two Floats of which one is NaN.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unordered {
    /// NaN is equal to itself and above every number: the order of `cmp`, of sorting and of keys.
    NanLast,
    /// They give this order, which is chosen to make an operator false, as IEEE 754 has it.
    Gives(i64),
}

/// Library code, lowered once and shared by every unoptimised program.
#[derive(Default)]
pub struct Shared {
    types: Table<Type, Ty>,
    shapes: Table<Shape, ShapeId>,
    statics: Table<Static, StaticId>,
    keys: Table<Key, FuncId>,
    bodies: FxHashMap<FuncId, Arc<Func>>,
    pub can_fail: FxHashMap<DefId, bool>,
    pub code: FxHashMap<FuncId, Code>,
    /// Functions that reach no closure, top-level value or task, so a program need not search them.
    pub self_contained: FxHashSet<FuncId>,
}

/// The library's traits that hold for every type.
#[derive(Clone, Copy)]
pub struct Structural {
    pub show: TraitId,
    pub eq: TraitId,
    pub ord: TraitId,
}

impl Structural {
    pub fn of(program: &Program) -> Structural {
        let named = |name| {
            program
                .library_trait(name)
                .expect("the library declares Show, Eq and Ord")
        };
        Structural {
            show: named("Show"),
            eq: named("Eq"),
            ord: named("Ord"),
        }
    }

    pub fn all(self) -> [TraitId; 3] {
        [self.show, self.eq, self.ord]
    }
}

pub struct Context<'a> {
    pub program: &'a Program,
    pub shared: &'a Shared,
    pub target: Target<'a>,
    pub structural: Structural,
    /// Where the program first needed each library function, on a platform that may lack it.
    pub first_uses: FxHashMap<DefId, Span>,
    /// The library function that the program itself names at each such place.
    pub named_at: FxHashMap<Span, DefId>,
    /// Whether the program is lowered to run under the scheduler.
    pub has_tasks: bool,
    /// Whether the program is lowered so that its failures can be caught.
    pub has_try: bool,
    /// Whether `pmap` may hand work to further instances of the module.
    pub has_helpers: bool,
    /// Whether the code is for a solver, and so leaves out the detours that only suit a machine.
    pub is_for_proof: bool,
    /// Whether `main` starts with safe pins, which a failure must restore.
    pub guards_pins: bool,
    pub arrays: Arrays,
    pub types: Interner<'a, Type, Ty>,
    pub shapes: Interner<'a, Shape, ShapeId>,
    pub statics: Interner<'a, Static, StaticId>,
    pub keys: Interner<'a, Key, FuncId>,
    pub variants: FxHashMap<(Ty, u32), Rc<Variant>>,
    pub can_fail: FxHashMap<DefId, bool>,
    /// The definitions that can make a task wait, once something has asked.
    pub waiting: Option<rustc_hash::FxHashSet<DefId>>,
    /// Tags of closures, which are numbered once it is known which ones the program makes.
    pub closure_tags: FxHashMap<ShapeId, u32>,
    pub sites: Vec<Span>,
    /// Whether to fill `places`.
    pub keeps_places: bool,
    pub places: Places,
    /// The program's lambdas and local functions, in a traced module.
    pub traced_locals: FxHashSet<FuncId>,
    bodies: FxHashMap<FuncId, Arc<Func>>,
    /// The place in the program for which code is being made. Errors of the lowering point there.
    pub blamed: Span,
    work: usize,
    error: Option<Diagnostic>,
}

impl<'a> Context<'a> {
    pub fn new(
        program: &'a Program,
        shared: &'a Shared,
        target: Target<'a>,
        blamed: Span,
    ) -> Context<'a> {
        let mut types = Interner::over(&shared.types);
        if types.len() == 0 {
            for ty in Type::BASIC {
                types.intern(ty.clone());
            }
        }
        Context {
            program,
            shared,
            target,
            structural: Structural::of(program),
            first_uses: FxHashMap::default(),
            named_at: FxHashMap::default(),
            has_tasks: false,
            has_try: false,
            has_helpers: false,
            is_for_proof: false,
            guards_pins: false,
            arrays: Arrays::default(),
            types,
            shapes: Interner::over(&shared.shapes),
            statics: Interner::over(&shared.statics),
            keys: Interner::over(&shared.keys),
            variants: FxHashMap::default(),
            can_fail: FxHashMap::default(),
            waiting: None,
            closure_tags: FxHashMap::default(),
            sites: Vec::new(),
            keeps_places: false,
            places: Places::default(),
            traced_locals: FxHashSet::default(),
            bodies: FxHashMap::default(),
            blamed,
            work: 0,
            error: None,
        }
    }

    pub fn into_shared(
        self,
        code: FxHashMap<FuncId, Code>,
        self_contained: FxHashSet<FuncId>,
    ) -> Shared {
        Shared {
            types: self.types.into_table(),
            shapes: self.shapes.into_table(),
            statics: self.statics.into_table(),
            keys: self.keys.into_table(),
            bodies: self.bodies,
            can_fail: self.can_fail,
            code,
            self_contained,
        }
    }

    pub fn function(&mut self, key: Key) -> FuncId {
        if self.keys.len() >= MAX_FUNCTIONS {
            self.too_complex(
                format!("The program needs more than {MAX_FUNCTIONS} functions, one for each type at which each is used"),
                "A function that calls itself at an ever larger type never stops needing new copies. Make the recursive call at the same type.",
            );
        }
        self.keys.intern(key)
    }

    /// A new function, whose body the caller passes to [`Context::define`].
    pub fn lifted(&mut self) -> FuncId {
        self.function(Key::Lifted(self.keys.len() as u32))
    }

    pub fn define(&mut self, id: FuncId, func: Func) {
        check::after_step(self, Pass::Build, id, &func);
        self.bodies.insert(id, Arc::new(func));
    }

    /// The function before any optimisation. An `Apply` has none.
    pub fn body(&mut self, id: FuncId) -> Option<Arc<Func>> {
        if let Some(func) = self.shared.bodies.get(&id).or_else(|| self.bodies.get(&id)) {
            return Some(func.clone());
        }
        let func = Arc::new(crate::build::function(self, id)?);
        check::after_step(self, Pass::Build, id, &func);
        self.bodies.insert(id, func.clone());
        Some(func)
    }

    /// The function before any optimisation, if it has been made.
    pub fn built(&self, id: FuncId) -> Option<&Func> {
        let func = self.shared.bodies.get(&id).or_else(|| self.bodies.get(&id));
        func.map(|func| &**func)
    }

    pub fn library_def(&self, function: LibraryFn) -> DefId {
        self.library_def_named(function.name())
    }

    pub fn intrinsic_def(&self, intrinsic: Intrinsic) -> DefId {
        self.library_def_named(intrinsic.name())
    }

    fn library_def_named(&self, name: &str) -> DefId {
        let def = self.program.library_def(name);
        def.unwrap_or_else(|| panic!("the library defines `{name}`"))
    }

    /// Which function of the table a definition is, if any.
    pub fn library_fn(&self, def: DefId) -> Option<LibraryFn> {
        if !self.program.is_library_def(def) {
            return None;
        }
        LibraryFn::named(&self.program.def(def).name)
    }

    /// The number by which a failure names this place. Zero is no place.
    pub fn site(&mut self, span: Span) -> i64 {
        if self.sites.last() != Some(&span) {
            self.sites.push(span);
        }
        self.sites.len() as i64
    }

    /// Charges the budget, and says whether work may go on.
    pub fn spend(&mut self, work: usize) -> bool {
        sno_budget::checkpoint();
        self.work += work;
        if self.work > MAX_WORK {
            self.too_complex(
                "The program is too large to compile".to_owned(),
                "Split very long functions, and use polymorphic functions at fewer different types.",
            );
        }
        self.error.is_none()
    }

    pub fn too_complex(&mut self, message: String, hint: &str) {
        let span = self.blamed;
        self.error
            .get_or_insert_with(|| Diagnostic::error(ErrorCode::TooComplex, span, message, hint));
    }

    /// The checker cannot see every need: `show` hides those of a written `impl Show`.
    pub fn lacks_impl(&mut self, of: TraitId, span: Span) {
        let name = &self.program.trait_(of).name;
        self.error.get_or_insert_with(|| {
            Diagnostic::error(
                ErrorCode::TypeError,
                span,
                format!("No impl of {name} for a type at which this is used"),
                format!("Add an `impl {name}` for each type that reaches this call, or settle the type with a signature."),
            )
        });
    }

    /// The checker misses this where a method of the program's passes a value on to JSON.
    pub fn lacks_json(&mut self) {
        let span = self.blamed;
        self.error.get_or_insert_with(|| {
            Diagnostic::error(
                ErrorCode::TypeError,
                span,
                "JSON cannot hold a function or a handle, and a type that is used here has one",
                "Give `to_json` and `from_json` a record of just the data.",
            )
        });
    }

    /// Refuses to order a record whose fields the program writes in two orders.
    pub fn require_one_order(&mut self, ty: Ty) {
        if let Type::Record(fields) = self.types.get(ty)
            && let Some(error) = self.program.order_error(fields.iter().map(|field| field.0))
        {
            self.error.get_or_insert_with(|| error.clone());
        }
    }

    /// Reports what the platform lacks, at the place that is being blamed.
    pub fn unsupported(&mut self, message: impl Into<String>, hint: &str) {
        let span = self.blamed;
        self.error.get_or_insert_with(|| {
            Diagnostic::error(ErrorCode::UnsupportedTarget, span, message, hint)
        });
    }

    /// Passes cut their work short after an error, so this must be asked before their result is used.
    pub fn status(&self) -> crate::Result<()> {
        self.error
            .clone()
            .map_or(Ok(()), |error| Err(Box::new(error)))
    }
}
