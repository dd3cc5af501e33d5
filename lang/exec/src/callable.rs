//! Calls one exported function of a module many times, in the interpreter.

use std::fmt;

use wasmi::{Engine, Module, Val};

use crate::interpreter::{self, FUEL_PER_MILLISECOND};
use crate::{Job, Stop};

/// What a rule takes and gives.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scalar {
    Int(i64),
    Bool(bool),
    Float(f64),
    Unit,
}

/// As the language shows it.
impl fmt::Display for Scalar {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Scalar::Int(number) => write!(out, "{number}"),
            Scalar::Bool(flag) => write!(out, "{flag}"),
            Scalar::Float(number) if number.fract() == 0.0 => write!(out, "{number}.0"),
            Scalar::Float(number) => write!(out, "{number}"),
            Scalar::Unit => write!(out, "()"),
        }
    }
}

pub struct Callable {
    module: Module,
    name: String,
}

impl Callable {
    pub fn new(wasm: &[u8], name: &str, stack_bytes: usize) -> Result<Callable, Stop> {
        let engine = Engine::new(&interpreter::config(stack_bytes));
        Ok(Callable {
            module: Module::new(&engine, wasm).map_err(|error| interpreter::stop(&error))?,
            name: name.to_owned(),
        })
    }

    /// Each call starts afresh, and `sleep` takes no time. The time limit is estimated from fuel,
    /// so it is the same on every machine.
    pub fn call(&self, args: &[Scalar], job: &Job) -> Result<Scalar, Stop> {
        let mut store =
            interpreter::store(self.module.engine(), job, job.limits.memory_bytes, false);
        store.data_mut().host.skips_sleep = true;
        let args = args.iter().filter_map(|arg| match *arg {
            Scalar::Int(number) => Some(Val::I64(number)),
            Scalar::Bool(flag) => Some(Val::I32(flag.into())),
            Scalar::Float(number) => Some(Val::from(number)),
            Scalar::Unit => None,
        });
        let args: Vec<Val> = args.collect();
        let fuel = |time: std::time::Duration| time.as_millis() as u64 * FUEL_PER_MILLISECOND;
        let mut call = || {
            store.set_fuel(job.limits.time.map_or(u64::MAX, fuel))?;
            let instance = interpreter::instantiate(&mut store, &self.module, |_| true)?;
            let function = instance.get_func(&store, &self.name);
            let function = function.ok_or_else(|| wasmi::Error::new("no such export"))?;
            let mut results = vec![Val::I32(0); function.ty(&store).results().len()];
            function.call(&mut store, &args, &mut results)?;
            Ok(match results.first() {
                Some(Val::I64(number)) => Scalar::Int(*number),
                Some(Val::I32(flag)) => Scalar::Bool(*flag != 0),
                Some(Val::F64(number)) => Scalar::Float((*number).into()),
                _ => Scalar::Unit,
            })
        };
        call().map_err(|error: wasmi::Error| {
            let own = store.into_data().host.into_stop();
            own.unwrap_or_else(|| interpreter::stop(&error))
        })
    }
}
