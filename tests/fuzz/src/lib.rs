//! What the fuzzer runs. Each target takes any bytes, panics only on a fault of the product, and
//! says whether the input was accepted.
//!
//! It knows nothing of libFuzzer: `run.sh` makes the programs that call it.

mod archives;
mod framing;
mod readings;
mod source;
mod translation;

pub use archives::{pack, package};
pub use framing::framing;
pub use readings::csv;
pub use source::source;
pub use translation::translation;

fn with_compiler_stack(work: impl FnOnce() -> bool + Send) -> bool {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(sno_syntax::STACK_BYTES);
        thread.spawn_scoped(scope, work).unwrap().join().unwrap()
    })
}
