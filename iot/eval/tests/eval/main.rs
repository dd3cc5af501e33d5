//! The reference rules on the real compiler and verifier, and the comparison with them.

mod behaviour;
mod references;

use sno_config::{Home, Settings};
use sno_toolchain::Toolchain;

fn toolchain() -> Toolchain {
    Toolchain::in_process(&Settings::defaults(Home::at("/dev/null")))
}

fn with_stack(work: impl FnOnce() + Send) {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(sno_syntax::STACK_BYTES);
        thread.spawn_scoped(scope, work).unwrap().join().unwrap()
    })
}
