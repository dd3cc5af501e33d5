//! The middle form as text, for people. `docs/cli.md` explains it.
//!
//! Functions, closures and constants are numbered in the order in which they are mentioned, so the
//! text does not change with code that it does not show.

use super::{
    Atom, Block, Case, Count, Exit, Func, FuncId, Kind, Module, Op, Repr, ShapeId, Static,
    StaticId, Step, Var,
};
use rustc_hash::FxHashMap;
use sno_syntax::{Origin, Span};
use sno_types::Sources;

/// Deeper blocks print at this indent, which keeps the text linear in the code's size.
const MAX_INDENT: usize = 40;
const MAX_TEXT_CHARS: usize = 60;

impl Module {
    /// The exports and all that they call. The program's own functions come first, and only places
    /// in its own files are given.
    pub fn print(&self, sources: &Sources) -> String {
        let mut printer = Printer {
            module: self,
            sources,
            out: String::new(),
            functions: Vec::new(),
            names: FxHashMap::default(),
            namesakes: FxHashMap::default(),
            statics: Vec::new(),
            static_numbers: FxHashMap::default(),
            closures: FxHashMap::default(),
        };
        let mut text = String::new();
        for (name, id) in &self.exports {
            text += &format!("export {name} = {}\n", printer.name(*id));
        }
        let (mut printed, mut library) = (0, String::new());
        while let Some(id) = printer.functions.get(printed).copied() {
            printed += 1;
            printer.function(id);
            let function = std::mem::take(&mut printer.out);
            if printer.place(self.function(id).span).is_some() {
                text += &function;
            } else {
                library += &function;
            }
        }
        printer.static_data();
        text + &library + &printer.out
    }
}

struct Printer<'p> {
    module: &'p Module,
    sources: &'p Sources,
    out: String,
    /// In the order of their first mention, as are `statics`.
    functions: Vec<FuncId>,
    names: FxHashMap<FuncId, String>,
    namesakes: FxHashMap<&'p str, usize>,
    statics: Vec<StaticId>,
    static_numbers: FxHashMap<StaticId, usize>,
    closures: FxHashMap<ShapeId, usize>,
}

fn repr(repr: Repr) -> &'static str {
    match repr {
        Repr::Unit => "()",
        Repr::I32 => "i32",
        Repr::I64 => "i64",
        Repr::F64 => "f64",
        Repr::Cell => "cell",
    }
}

fn bindings(func: &Func, vars: &[Var]) -> String {
    let binding = |var: &Var| format!("v{}: {}", var.0, repr(func.frame.vars[var.index()]));
    vars.iter().map(binding).collect::<Vec<_>>().join(", ")
}

fn quoted(text: &str) -> String {
    match text.char_indices().nth(MAX_TEXT_CHARS) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}

impl Printer<'_> {
    fn place(&self, span: Option<Span>) -> Option<String> {
        let span = span?;
        let file = self.sources.file(span.file);
        let (line, column) = file.line_col(span.start);
        match &file.origin {
            Origin::User => Some(format!("{line}:{column}")),
            Origin::Import(path) => Some(format!("{path}:{line}:{column}")),
            Origin::Prelude => None,
        }
    }

    fn line(&mut self, depth: usize, text: &str, span: Option<Span>) {
        sno_budget::checkpoint();
        self.out += &"  ".repeat(depth.min(MAX_INDENT));
        self.out += text;
        if let Some(place) = self.place(span) {
            self.out += &format!("  @ {place}");
        }
        self.out.push('\n');
    }

    fn name(&mut self, id: FuncId) -> String {
        if let Some(name) = self.names.get(&id) {
            return name.clone();
        }
        let written = &*self.module.function(id).name;
        let count = self.namesakes.entry(written).or_default();
        *count += 1;
        let name = match *count {
            1 => written.to_owned(),
            count => format!("{written}#{count}"),
        };
        self.names.insert(id, name.clone());
        self.functions.push(id);
        name
    }

    fn shape(&mut self, shape: ShapeId) -> String {
        match self.module.shape(shape).kind {
            Kind::Data { tag } => format!("tag{tag}"),
            Kind::Closure { .. } => {
                let next = self.closures.len();
                format!("closure{}", self.closures.entry(shape).or_insert(next))
            }
        }
    }

    fn atom(&mut self, atom: Atom) -> String {
        match atom {
            Atom::Var(var) => format!("v{}", var.0),
            Atom::Unit => "()".to_owned(),
            Atom::I32(number) => number.to_string(),
            Atom::I64(number) => number.to_string(),
            Atom::F64(bits) => format!("{:?}", f64::from_bits(bits)),
            Atom::Static(id) => match self.module.static_data(id) {
                Static::Text(text) => quoted(text),
                Static::Cell(shape, fields) if fields.is_empty() => self.shape(*shape),
                Static::Cell(..) | Static::Slot(..) => {
                    let number = self.static_numbers.entry(id).or_insert_with(|| {
                        self.statics.push(id);
                        self.statics.len() - 1
                    });
                    format!("static{number}")
                }
            },
        }
    }

    fn applied(&mut self, head: String, args: &[Atom]) -> String {
        let args: Vec<String> = args.iter().map(|arg| self.atom(*arg)).collect();
        format!("{head}({})", args.join(", "))
    }

    fn function(&mut self, id: FuncId) {
        let func = self.module.function(id);
        let (name, params) = (self.name(id), bindings(func, &func.params));
        let head = format!("\nfn {name}({params}) -> {}", repr(func.result));
        self.line(0, &head, func.span);
        self.block(func, &func.body, 1);
    }

    fn static_data(&mut self) {
        let mut number = 0;
        while let Some(id) = self.statics.get(number).copied() {
            let content = match self.module.static_data(id) {
                Static::Text(text) => quoted(text),
                Static::Cell(shape, fields) => {
                    let shape = self.shape(*shape);
                    self.applied(shape, fields)
                }
                Static::Slot(_, content) => format!("slot for {}", repr(*content)),
            };
            let gap = if number == 0 { "\n" } else { "" };
            self.line(0, &format!("{gap}static{number} = {content}"), None);
            number += 1;
        }
    }

    fn block(&mut self, func: &Func, block: &Block, depth: usize) {
        for step in &block.steps {
            match step {
                Step::Let {
                    var,
                    op,
                    args,
                    span,
                } => {
                    let head = self.op(*op);
                    let text =
                        format!("{} = {}", bindings(func, &[*var]), self.applied(head, args));
                    let can_fail = matches!(op, Op::Call(_) | Op::Host(_) | Op::Check(..));
                    self.line(depth, &text, if can_fail { *span } else { None });
                }
                Step::Join {
                    label,
                    params,
                    body,
                } => {
                    let head = format!("join L{}({})", label.0, bindings(func, params));
                    self.line(depth, &head, None);
                    self.block(func, body, depth + 1);
                }
                Step::Count(count) => {
                    let text = self.count(count);
                    self.line(depth, &text, None);
                }
            }
        }
        self.exit(func, &block.exit, depth);
    }

    fn op(&mut self, op: Op) -> String {
        match op {
            Op::Numeric(op) => format!("{op:?}"),
            Op::Select => "select".to_owned(),
            Op::Check(arithmetic, None) => format!("check {arithmetic:?}"),
            Op::Check(arithmetic, Some(handler)) => {
                format!("check {arithmetic:?} else {}", self.name(handler))
            }
            Op::Catch(callee) => format!("catch {}", self.name(callee)),
            Op::Finally(callee) => format!("finally {}", self.name(callee)),
            Op::Rare => "rare".to_owned(),
            Op::Call(callee) => format!("call {}", self.name(callee)),
            Op::Host(call) => format!("host {}", call.import_name()),
            Op::New(shape) => format!("new {}", self.shape(shape)),
            Op::NewMutable(shape) => format!("new mutable {}", self.shape(shape)),
            Op::Reuse(shape, token) => format!("reuse v{} as {}", token.0, self.shape(shape)),
            Op::Field(shape, position) => format!("field {}.{position}", self.shape(shape)),
            Op::Tag => "tag".to_owned(),
            Op::Load(access) => format!("load {access:?}"),
            Op::LoadShared => "load shared".to_owned(),
            Op::Store(access) => format!("store {access:?}"),
            Op::CopyMemory => "copy_memory".to_owned(),
            Op::MemoryPages => "memory_pages".to_owned(),
            Op::MemoryGrow => "memory_grow".to_owned(),
            Op::Adopt => "adopt".to_owned(),
            Op::Length => "length".to_owned(),
            Op::Own => "own".to_owned(),
            Op::IsUnique => "is_unique".to_owned(),
            Op::Suspend(apply) => format!("suspend through {}", self.name(apply)),
            Op::StartTask(apply) => format!("start_task through {}", self.name(apply)),
            Op::ResumeTask => "resume_task".to_owned(),
            Op::NeedsScheduler => "needs_scheduler".to_owned(),
        }
    }

    fn count(&mut self, count: &Count) -> String {
        match count {
            Count::Retain(cell) => format!("retain {}", self.atom(*cell)),
            Count::Release(cell) => format!("release v{}", cell.0),
            Count::Discard { token, .. } => format!("discard v{}", token.0),
            Count::Unpack {
                cell,
                shape,
                kept,
                token,
            } => {
                let mut text = format!("unpack v{} as {}", cell.0, self.shape(*shape));
                for (_, heir) in kept {
                    text += &format!(", keep v{}", heir.0);
                }
                if let Some(token) = token {
                    text += &format!(", hold in v{}", token.0);
                }
                text
            }
        }
    }

    fn exit(&mut self, func: &Func, exit: &Exit, depth: usize) {
        let (text, span) = match exit {
            Exit::Return(value) => (format!("return {}", self.atom(*value)), None),
            Exit::Jump(label, args) => (self.applied(format!("jump L{}", label.0), args), None),
            Exit::Switch(subject, _) => (format!("switch {}", self.atom(*subject)), None),
            Exit::TailCall(callee, args, span) => {
                let head = format!("tail call {}", self.name(*callee));
                (self.applied(head, args), *span)
            }
            Exit::CallInto { offset, args, span } => {
                let (cell, args) = args.split_last().expect("the last argument is the cell");
                let head = format!("fill {}+{offset} by repeating", self.atom(*cell));
                (self.applied(head, args), *span)
            }
            Exit::Unreachable => ("trap".to_owned(), None),
        };
        self.line(depth, &text, span);
        if let Exit::Switch(_, arms) = exit {
            for arm in arms {
                let case = match arm.case {
                    Case::Int(number) => number.to_string(),
                    Case::Shape(shape) => self.shape(shape),
                    Case::Other => "_".to_owned(),
                };
                self.line(depth, &format!("case {case}"), None);
                self.block(func, &arm.body, depth + 1);
            }
        }
    }
}
