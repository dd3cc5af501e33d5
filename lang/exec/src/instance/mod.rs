//! A running module, of which one function is called with scalars.

#[cfg(feature = "wasm3")]
mod on_wasm3;
pub(crate) mod on_wasmi;

use sno_std::host::HostCall;

use crate::{Scalar, Stop};
pub use on_wasmi::{Bounds, Module};

/// Answers a module's host calls.
pub trait Imports {
    /// A string among `args` is an address in `memory`. An error ends the call of the module.
    fn call(&mut self, call: HostCall, args: &[i64], memory: &mut [u8]) -> Result<i64, Stop>;
}

/// Its memory and its host last from call to call.
pub struct Instance<H>(Backend<H>);

enum Backend<H> {
    Wasmi(Box<on_wasmi::Running<H>>),
    #[cfg(feature = "wasm3")]
    Wasm3(Box<on_wasm3::Running<H>>),
}

/// Evaluates `$body` with whichever engine runs the instance.
macro_rules! with_backend {
    ($backend:expr, $running:ident => $body:expr) => {
        match $backend {
            Backend::Wasmi($running) => $body,
            #[cfg(feature = "wasm3")]
            Backend::Wasm3($running) => $body,
        }
    };
}

impl<H: Imports + 'static> Instance<H> {
    /// On wasmi, where each call keeps to the module's [`Bounds`].
    pub fn new(module: &Module, export: &str, host: H) -> Result<Instance<H>, Stop> {
        let mut store = module.store(host);
        let instance = module.instantiate(&mut store, |_| true)?;
        let running = on_wasmi::Running::new(module, store, instance, export)?;
        Ok(Instance(Backend::Wasmi(Box::new(running))))
    }

    /// On the interpreter that the firmware has, which takes only a device's module. Nothing can
    /// stop a call.
    #[cfg(feature = "wasm3")]
    pub fn on_wasm3(wasm: &[u8], export: &str, host: H) -> Result<Instance<H>, Stop> {
        let running = on_wasm3::Running::new(wasm, export, host);
        let running = running.map_err(|error| Stop::Internal(error.to_string()))?;
        Ok(Instance(Backend::Wasm3(Box::new(running))))
    }

    /// Takes one argument for each parameter, and `()` for one of that type.
    pub fn call(&mut self, args: &[Scalar]) -> Result<Scalar, Stop> {
        with_backend!(&mut self.0, running => running.call(args))
    }

    pub fn host_mut(&mut self) -> &mut H {
        with_backend!(&mut self.0, running => running.host_mut())
    }

    /// Empty when the module has none.
    pub fn memory(&self) -> &[u8] {
        with_backend!(&self.0, running => running.memory())
    }
}
