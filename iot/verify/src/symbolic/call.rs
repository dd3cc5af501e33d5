//! Calls: of functions, of the few in the library that are modelled instead, and of the host.

use sno_lower::mir::{Arithmetic, FuncId, Origin};
use sno_std::table::{HostCall, LibraryFn};
use sno_types::{DefId, Program};

use super::value::Value;
use super::{Evaluated, PIN_COUNT, Reading, Runner, TOO_LARGE, unsupported};
use crate::logic::Word;

/// The library may recurse, along a list whose length is known to be short.
const MAX_WRITTEN_DEPTH: usize = 300;
/// This also counts what the compiler generates, such as the comparison of two lists.
const MAX_DEPTH: usize = 5000;

/// A function that somebody wrote. A definition is the same one at every type.
#[derive(Clone, Copy, PartialEq)]
enum Written {
    Library,
    Definition(DefId),
    Local(FuncId),
}

pub struct Calls<'p> {
    /// The written functions that are running, the innermost last.
    running: Vec<Written>,
    depth: usize,
    /// The library function that the program's own code called last.
    called: &'p str,
    /// The methods of the program's impls of `Show`, `Eq` and `Ord`, each with its trait's name.
    own_impls: Vec<(DefId, &'static str)>,
}

impl Calls<'_> {
    pub fn new(program: &Program) -> Self {
        let mut own_impls = Vec::new();
        for name in ["Show", "Eq", "Ord"] {
            let of = program
                .library_trait(name)
                .expect("the library declares it");
            let methods = program.impls(of).flat_map(|one| &one.methods);
            let own = methods.filter(|method| !program.is_library_def(**method));
            own_impls.extend(own.map(|method| (*method, name)));
        }
        Calls {
            running: Vec::new(),
            depth: 0,
            called: "",
            own_impls,
        }
    }

    fn refuse_own_impl(&self, is_meant: impl Fn(DefId, &str) -> bool) -> Evaluated<()> {
        match self
            .own_impls
            .iter()
            .find(|(method, of)| is_meant(*method, of))
        {
            Some((_, of)) => unsupported(format!("the program has an `impl {of}` of its own")),
            None => Ok(()),
        }
    }
}

impl Runner<'_> {
    pub(super) fn call(&mut self, id: FuncId, args: Vec<Value>) -> Evaluated<Value> {
        let (program, func) = (self.program, self.module.function(id));
        let written = match func.origin {
            // Computing it anew can only add outcomes, where it reads a pin.
            Origin::Once(compute) => return self.call(compute, args),
            // Showing cannot fail, unless the program has its own way to do it.
            Origin::Show => {
                self.calls.refuse_own_impl(|_, of| of == "Show")?;
                return Ok(Value::ComputedText);
            }
            Origin::Definition(def) if program.is_library_def(def) => {
                let name = &*program.def(def).name;
                if let Some(function) = LibraryFn::named(name)
                    && let Some(result) = self.model(function, &args)?
                {
                    return Ok(result);
                }
                if self.calls.running.last() != Some(&Written::Library) {
                    self.calls.called = name;
                }
                Some(Written::Library)
            }
            Origin::Definition(def) => {
                self.calls.refuse_own_impl(|method, _| method == def)?;
                Some(Written::Definition(def))
            }
            Origin::Local if func.span.is_some_and(|span| program.is_library_span(span)) => {
                Some(Written::Library)
            }
            Origin::Local => Some(Written::Local(id)),
            Origin::Generated => None,
        };

        let outer = self.calls.running.len();
        if let Some(written) = written {
            if written != Written::Library && self.calls.running.contains(&written) {
                return unsupported("it uses recursion");
            }
            if outer == MAX_WRITTEN_DEPTH {
                return unsupported("it works through a list that may be long");
            }
            self.calls.running.push(written);
        }
        if self.calls.depth == MAX_DEPTH {
            return unsupported(TOO_LARGE);
        }
        self.calls.depth += 1;
        let result = self.body(func, args);
        self.calls.depth -= 1;
        self.calls.running.truncate(outer);
        result
    }

    pub(super) fn no_model<T>(&self) -> Evaluated<T> {
        unsupported(format!(
            "the solver has no model of `{}`",
            self.calls.called
        ))
    }

    /// Gives nothing for a function that is read from its code, which is never wrong.
    fn model(&mut self, function: LibraryFn, args: &[Value]) -> Evaluated<Option<Value>> {
        use LibraryFn::*;
        Ok(Some(match (function, args) {
            (StrAppend | AppendInt | AppendChar, _) => Value::ComputedText,
            (StrEqual, [Value::Text(a), Value::Text(b)]) => Value::Bool(self.path.equal(a, b)),
            (StrEqual, _) => return unsupported("it compares strings that it has computed"),
            (StrCompare, _) => return unsupported("it orders strings or characters"),
            (Length, [Value::Text(_) | Value::ComputedText]) => {
                return unsupported("the solver has no model of this use of `length`");
            }
            // A step of `**`, whose code finds an overflow by dividing.
            (PowerProduct, _) => {
                let product = self.arithmetic(Arithmetic::Multiply, args)?;
                self.require((!product.wraps).into())?;
                Value::Int(product.word)
            }
            _ => return Ok(None),
        }))
    }

    pub(super) fn host(&mut self, call: HostCall, args: &[Value]) -> Evaluated<Value> {
        use HostCall::*;
        match call {
            Fail => return self.fail(),
            Print | Sleep => {}
            Trace | TraceArgument => return self.no_model(),
            GpioMode => drop(self.existing_pin(&args[0])?),
            GpioWrite => {
                self.existing_pin(&args[0])?;
                self.writes_pins = true;
            }
            GpioRead => {
                let pin = self.existing_pin(&args[0])?;
                let level = self.path.circuit.input();
                self.readings.push(Reading {
                    reached: self.path.reached,
                    pin,
                    level,
                });
                return self.word(&Value::Bool(level.into())).map(Value::Int);
            }
            Finish | FinishInt | FinishErr | ReplySize | ReplyCopy | Put | Quit | ArgCount
            | Arg | Env | Clock | FileWrite | FileExists | ListDir | FdOpen | FdSize | FdRead
            | FdWrite | FdClose | FdSettle | ReadLimit | WaitClock | Poll | Ready | TcpListen
            | TcpAccept | TcpConnect | TlsConnect | TcpPort | TcpShutdown | FdPopen | Draw
            | DrawInt | Note | NoteDifference | GpioOpen | GpioLog | GpioGuard | GpioSafe
            | PmapBegin | PmapNext | PmapEnd | PmapElements | PmapCount | PmapDeliver
            | System(_) => {
                return self.no_model();
            }
        }
        Ok(Value::Unit)
    }

    fn existing_pin(&mut self, pin: &Value) -> Evaluated<Word> {
        let (pin, count) = (self.word(pin)?, self.path.constant(PIN_COUNT));
        let exists = self.is_from_zero_below(&pin, &count);
        self.require(exists)?;
        Ok(pin)
    }
}
