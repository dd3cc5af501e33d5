//! Calls one function of a program with many inputs, and explains each failure.

use std::sync::Arc;
use std::time::Duration;

use sno_exec::{Host, Instance, Job, Limits, Module, Scalar};
use sno_syntax::{Diagnostic, Report};
use sno_types::{Def, DefId};

use crate::explain::{self, ErrorContext};
use crate::{Artifact, Program, Target, Toolchain};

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
    program: &'a Program,
    def: &'a Def,
    artifact: Arc<Artifact>,
    module: Module,
}

impl Toolchain {
    pub fn probe<'a>(&self, program: &'a Program, def: DefId) -> Result<Probe<'a>, Box<Report>> {
        let target = Target::Function {
            def,
            imports_pins: false,
        };
        self.probe_of(program, def, target)
    }

    /// Its calls give the position of the first clause of `requires` that refuses their arguments,
    /// or else -1.
    pub fn probe_requires<'a>(
        &self,
        program: &'a Program,
        def: DefId,
    ) -> Result<Probe<'a>, Box<Report>> {
        self.probe_of(program, def, Target::Refusal { def })
    }

    fn probe_of<'a>(
        &self,
        program: &'a Program,
        def: DefId,
        target: Target,
    ) -> Result<Probe<'a>, Box<Report>> {
        let built = self.build(program, target, &());
        let artifact = built.map_err(|error| error.into_reports().swap_remove(0))?;
        let module = Module::new(&artifact.bytes, LIMITS.into());
        let invalid = |stop| {
            program
                .sources
                .report(&explain::internal(&format!("{stop:?}")))
        };
        let typed = program.program().expect("it has been built");
        Ok(Probe {
            program,
            def: typed.def(def),
            artifact,
            module: module.map_err(invalid)?,
        })
    }
}

impl Probe<'_> {
    /// Each call starts afresh. `pins` holds the readings of input pins, as in `4=1,17=0110`. Others
    /// read 0.
    pub fn call(&self, args: &[Scalar], pins: &str) -> Result<Scalar, Box<Diagnostic>> {
        let setting = if pins.is_empty() { "sim" } else { "sim:" };
        let job = Job {
            env: vec![("SNO_GPIO".to_owned(), format!("{setting}{pins}"))],
            limits: LIMITS,
            ..Job::default()
        };
        let context = ErrorContext {
            checked: self.program,
            job: &job,
            entry: self.def.span,
            artifact: Some(&self.artifact),
        };
        let instance = Instance::new(&self.module, &self.def.name, Host::for_trial(&job));
        let result = instance.and_then(|mut instance| instance.call(args));
        result.map_err(|stop| context.explain(stop).into())
    }
}
