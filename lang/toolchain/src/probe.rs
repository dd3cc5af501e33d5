//! Calls one function of a program with many inputs, and explains each failure.

use std::time::Duration;

use sno_exec::{Callable, Job, Limits, Scalar};
use sno_lower::{Exports, Lowering, Target};
use sno_syntax::{Diagnostic, Span};
use sno_types::{Checked, DefId};

use crate::explain::{self, Scene};

/// Small, since a caller tries thousands of inputs, and many are far larger than the author meant.
const LIMITS: Limits = Limits {
    time: Some(Duration::from_millis(20)),
    memory_bytes: 32 << 20,
    stack_bytes: 8 << 20,
    output_bytes: 1 << 20,
    descriptors: 0,
    read_bytes: 0,
    written_bytes: 0,
};

/// A function whose parameters and result are scalars, ready to be called. It has no files, its
/// pins are simulated, and its `sleep` takes no time.
pub struct Probe<'a> {
    checked: &'a Checked,
    entry: Span,
    sites: Vec<Span>,
    callable: Callable,
}

pub type Probed<T> = Result<T, Box<Diagnostic>>;

impl<'a> Probe<'a> {
    pub fn new(checked: &'a Checked, def: DefId) -> Probed<Probe<'a>> {
        let program = checked.program();
        let program = program.ok_or_else(|| explain::internal("the program has errors"))?;
        let lower =
            || Lowering::new().lower_for(program, Exports::Rules(&[def]), Target::default());
        let (wasm, sites) = explain::guarded(|| {
            lower().map(|lowered| (sno_wasm::emit(&lowered.module), lowered.sites))
        })?;
        let def = program.def(def);
        let callable = Callable::new(&wasm, &def.name, LIMITS.stack_bytes);
        Ok(Probe {
            checked,
            entry: def.span,
            sites,
            callable: callable.map_err(|stop| explain::internal(&format!("{stop:?}")))?,
        })
    }

    /// `pins` holds the readings of input pins, as in `4=1,17=0110`. Others read 0.
    pub fn call(&self, args: &[Scalar], pins: &str) -> Probed<Scalar> {
        let setting = if pins.is_empty() { "sim" } else { "sim:" };
        let job = Job {
            env: vec![("SNO_GPIO".to_owned(), format!("{setting}{pins}"))],
            limits: LIMITS,
            ..Job::default()
        };
        let scene = Scene {
            checked: self.checked,
            job: &job,
            entry: self.entry,
            sites: &self.sites,
        };
        let result = self.callable.call(args, &job);
        result.map_err(|stop| scene.explain(stop).into())
    }
}
