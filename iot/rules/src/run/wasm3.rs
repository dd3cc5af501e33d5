//! A rule on wasm3, the interpreter that the firmware has.

use sno_ir::Instr;
use sno_std::host::IMPORT_MODULE;
use wasm3x::{Caller, Engine, Error, Func, Linker, Memory, Module, Store, Val};

use super::{Pins, Stop};
use crate::{Device, Rule, Scalar, Value};

pub(super) struct Wasm3 {
    store: Store<Pins>,
    function: Func,
    memory: Option<Memory>,
    result: Scalar,
    args: Vec<Val>,
}

impl Wasm3 {
    pub fn new(wasm: &[u8], rule: &Rule) -> Result<Wasm3, Error> {
        let engine = Engine::default();
        let mut linker = Linker::new(&engine);
        for name in ["gpio_mode", "gpio_write"] {
            let set = move |pins: Caller<'_, Pins>, pin: i64, to: i64| {
                serve(pins, name, &[pin, to]).map(drop)
            };
            linker.func_wrap(IMPORT_MODULE, name, set)?;
        }
        let read = |pins: Caller<'_, Pins>, pin: i64| serve(pins, "gpio_read", &[pin]);
        linker.func_wrap(IMPORT_MODULE, "gpio_read", read)?;
        linker.func_wrap(IMPORT_MODULE, "sleep", |_: i64| ())?;
        let mut store = Store::new(&engine, Pins::default());
        let instance = linker.instantiate(&mut store, &Module::new(&engine, wasm)?)?;
        let function = instance.get_func(&store, &rule.name);
        Ok(Wasm3 {
            function: function.ok_or_else(|| Error::new("wasm3 cannot compile the rule"))?,
            memory: instance.get_memory(&store),
            store,
            result: rule.result,
            args: Vec::new(),
        })
    }

    pub fn call(&mut self, args: &[Value], pins: &mut Pins) -> Result<Value, Stop> {
        self.args.clear();
        self.args.extend(args.iter().filter_map(|arg| match *arg {
            Value::Int(number) => Some(Val::I64(number)),
            Value::Bool(flag) => Some(Val::I32(flag.into())),
            Value::Float(number) => Some(Val::F64(number)),
            Value::Unit => None,
        }));
        let mut slot = [Val::I32(0)];
        let results = &mut slot[..usize::from(self.result != Scalar::Unit)];
        *self.store.data_mut() = *pins;
        let outcome = self.function.call(&mut self.store, &self.args, results);
        *pins = *self.store.data();
        outcome.map_err(|error| Stop::Bare(error.to_string()))?;
        Ok(match *results {
            [Val::I64(number)] => Value::Int(number),
            [Val::I32(flag)] => Value::Bool(flag != 0),
            [Val::F64(number)] => Value::Float(number),
            _ => Value::Unit,
        })
    }

    pub fn memory(&self) -> &[u8] {
        self.memory.map_or(&[], |memory| memory.data(&self.store))
    }
}

fn serve(mut pins: Caller<'_, Pins>, import: &str, args: &[i64]) -> Result<i64, Error> {
    pins.data_mut().serve(import, args).map_err(Error::new)
}

/// Whether the rule neither loops nor calls, and so is sure to end soon.
pub(super) fn runs_straight(device: &Device, rule: &Rule) -> bool {
    let exports = device.module.exports.iter();
    let own = exports.filter(|export| *export.name == rule.name);
    let mut body = own.flat_map(|export| &device.module.functions[export.function as usize].body);
    !body.any(|instr| matches!(instr, Instr::Loop | Instr::Call(_)))
}
