//! A device's module on wasm3.

use sno_std::host::HostCall::{self, GpioMode, GpioRead, GpioWrite, Sleep};
use sno_std::host::IMPORT_MODULE;
use wasm3x::{Caller, Engine, Error, Func, Linker, Memory, Module, Store, Val};

use crate::{Imports, Scalar, Stop};

struct State<H> {
    host: H,
    /// Set by the host call that ends the run.
    stop: Option<Stop>,
}

pub(super) struct Running<H> {
    store: Store<State<H>>,
    function: Func,
    memory: Option<Memory>,
    /// Both are kept between calls, since a simulation makes millions.
    args: Vec<Val>,
    results: Vec<Val>,
}

impl<H: Imports + 'static> Running<H> {
    pub fn new(wasm: &[u8], export: &str, host: H) -> Result<Running<H>, Error> {
        let engine = Engine::default();
        let mut linker = Linker::new(&engine);
        for call in [GpioMode, GpioWrite] {
            let set = move |caller: Caller<'_, State<H>>, pin: i64, to: i64| {
                call_host(caller, call, &[pin, to]).map(drop)
            };
            linker.func_wrap(IMPORT_MODULE, call.import_name(), set)?;
        }
        let read = |caller: Caller<'_, State<H>>, pin: i64| call_host(caller, GpioRead, &[pin]);
        linker.func_wrap(IMPORT_MODULE, GpioRead.import_name(), read)?;
        let sleep =
            |caller: Caller<'_, State<H>>, time: i64| call_host(caller, Sleep, &[time]).map(drop);
        linker.func_wrap(IMPORT_MODULE, Sleep.import_name(), sleep)?;

        let mut store = Store::new(&engine, State { host, stop: None });
        let instance = linker.instantiate(&mut store, &Module::new(&engine, wasm)?)?;
        let function = instance.get_func(&store, export);
        let function = function.ok_or_else(|| Error::new("wasm3 cannot compile the rule"))?;
        Ok(Running {
            results: vec![Val::I32(0); function.ty(&store)?.results().len()],
            memory: instance.get_memory(&store),
            store,
            function,
            args: Vec::new(),
        })
    }

    pub fn call(&mut self, args: &[Scalar]) -> Result<Scalar, Stop> {
        self.args.clear();
        self.args.extend(args.iter().filter_map(|arg| match *arg {
            Scalar::Int(number) => Some(Val::I64(number)),
            Scalar::Bool(flag) => Some(Val::I32(flag.into())),
            Scalar::Float(number) => Some(Val::F64(number)),
            Scalar::Unit => None,
        }));
        if let Err(error) = (self.function).call(&mut self.store, &self.args, &mut self.results) {
            let of_host = self.store.data_mut().stop.take();
            return Err(of_host.unwrap_or_else(|| Stop::Trap(error.to_string())));
        }
        Ok(match self.results[..] {
            [Val::I64(number)] => Scalar::Int(number),
            [Val::I32(flag)] => Scalar::Bool(flag != 0),
            [Val::F64(number)] => Scalar::Float(number),
            _ => Scalar::Unit,
        })
    }

    pub fn host_mut(&mut self) -> &mut H {
        &mut self.store.data_mut().host
    }

    pub fn memory(&self) -> &[u8] {
        self.memory.map_or(&[], |memory| memory.data(&self.store))
    }
}

/// No call of a board takes a string, so the host is given no memory.
fn call_host<H: Imports>(
    mut caller: Caller<'_, State<H>>,
    call: HostCall,
    args: &[i64],
) -> Result<i64, Error> {
    let state = caller.data_mut();
    state.host.call(call, args, &mut []).map_err(|stop| {
        state.stop = Some(stop);
        Error::new("the host stopped the call")
    })
}
