//! Stands where the lowering will be called.
use sno_syntax::{Code, Diagnostic, Span};
pub struct Lowering;
#[allow(dead_code)]
pub struct Options {
    pub optimise: bool,
    pub check_leaks: bool,
}
pub struct Lowered {
    pub module: Vec<u8>,
    pub sites: Vec<Span>,
}
impl Lowering {
    pub fn new() -> Self {
        Lowering
    }
    pub fn warm() -> Self {
        Lowering
    }
    pub fn lower(
        &self,
        _: &sno_types::Program,
        _: sno_types::DefId,
        _: Options,
    ) -> Result<Lowered, Box<Diagnostic>> {
        Err(Diagnostic::error(
            Code::CompileError,
            None,
            "The lowering is missing",
            "Pull main.",
        )
        .into())
    }
}
pub fn emit(module: &[u8]) -> Vec<u8> {
    module.to_vec()
}
