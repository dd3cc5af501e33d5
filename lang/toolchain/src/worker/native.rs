//! Machine code for files. Cranelift cannot be stopped within a function, so a large one is
//! compiled in a worker.

use serde::{Deserialize, Serialize};
use sno_exec::Stop;
use sno_ir::{Function, Module};

use super::{Pool, ToWorker};
use crate::{Emit, MIB, NativeTarget, Watch};

/// A function up to this size takes Cranelift a few milliseconds.
const BRIEF_INSTRUCTIONS: usize = 2_000;
/// The caller of a worker holds its answer several times over.
const MAX_FILE_BYTES: usize = 32 * MIB;

#[derive(Serialize, Deserialize)]
pub(crate) struct NativeBuild {
    pub module: Module,
    pub target: NativeTarget,
    pub emit: Emit,
}

impl NativeBuild {
    pub fn perform(self, workers: Option<(&Pool, &dyn Watch)>) -> Result<Vec<u8>, Stop> {
        match workers {
            Some((pool, watch)) if !self.module.functions.iter().all(is_brief) => {
                let answer = pool.ask(&ToWorker::Build(Box::new(self)), watch)?;
                let answer: Result<&[u8], Stop> = postcard::from_bytes(&answer)
                    .map_err(|error| Stop::Internal(error.to_string()))?;
                answer.map(<[u8]>::to_vec)
            }
            _ => self.compile(),
        }
    }

    /// The worker's side of [`NativeBuild::perform`].
    pub(super) fn answer(&self) -> Vec<u8> {
        let answer = match self.compile() {
            Ok(bytes) if bytes.len() > MAX_FILE_BYTES => Err(Stop::TooComplex(format!(
                "the file would be over {} MiB, which only `sno build` makes",
                MAX_FILE_BYTES / MIB
            ))),
            answer => answer.map(serde_bytes::ByteBuf::from),
        };
        postcard::to_stdvec(&answer).unwrap_or_default()
    }

    fn compile(&self) -> Result<Vec<u8>, Stop> {
        let Self { module, target, .. } = self;
        let bytes = match self.emit {
            Emit::Exe | Emit::PlainExe => sno_native::executable(module, *target),
            Emit::Obj => sno_native::object(module, *target),
            Emit::Ir => sno_native::listing(module, *target).map(String::into_bytes),
        };
        bytes.map_err(|error| match error {
            sno_native::Error::TooLarge(cause) => Stop::TooComplex(cause),
            sno_native::Error::Internal(cause) => Stop::Internal(cause),
        })
    }
}

fn is_brief(function: &Function) -> bool {
    let jumps = function.tables.iter().map(|table| table.targets.len());
    let variables = function.signature.params.len() + function.locals.len();
    function.body.len() + variables + jumps.sum::<usize>() <= BRIEF_INSTRUCTIONS
}
