//! Compiles a program's rules to the module that a device runs.

use std::sync::Arc;

use sno_exec::Stop;
use sno_ir::Module;
use sno_syntax::{Code, Diagnostic, Report, Span};
use sno_toolchain::{Artifact, BuildError, Mode, Program, Reach, Subject, Target, Toolchain};
use sno_types::Checked;

use crate::pinout::{self, Pinout};
use crate::safety::Audit;
use crate::{Board, Result, Rule, Tier, check_safe_results, error, rules};

type Compiled<T> = std::result::Result<T, Vec<Report>>;

/// A compiled module, which exports each rule under its own name.
#[derive(Clone)]
pub struct Device<'a> {
    pub rules: Vec<Rule>,
    pub(crate) toolchain: &'a Toolchain,
    pub(crate) program: Program,
    artifact: Arc<Artifact>,
    /// Those of the board that it was compiled for.
    pub(crate) pinout: Pinout,
}

/// Checks a text that imports nothing.
pub fn check(toolchain: &Toolchain, text: &str) -> Program {
    toolchain.check(&Subject::text(text), Mode::Program, &Reach::NoFiles)
}

/// Gives the program's own errors, if it has any. Tier 2 adds nothing to such a module.
pub fn compile<'a>(
    toolchain: &'a Toolchain,
    program: &Program,
    tier: Tier,
) -> Compiled<Device<'a>> {
    let device = build(toolchain, program, tier)?;
    check_safe_results(toolchain, program)?;
    Ok(device)
}

/// Also refuses a constant pin that the board cannot serve.
pub fn compile_for<'a>(
    toolchain: &'a Toolchain,
    program: &Program,
    board: Board,
) -> Compiled<Device<'a>> {
    compile(toolchain, program, board.tier)?.on(board)
}

/// As [`compile`], for a caller that checks the safe results itself.
pub(crate) fn build<'a>(
    toolchain: &'a Toolchain,
    program: &Program,
    tier: Tier,
) -> Compiled<Device<'a>> {
    let report = |error: &Diagnostic| vec![program.sources.report(error)];
    if !program.is_valid() {
        return Err(program.error_reports());
    }
    let rules = rules(program).map_err(|error| report(&error))?;
    if rules.is_empty() {
        return Err(report(&no_rule(program)));
    }
    let target = Target::Device {
        rules: rules.iter().map(|rule| rule.def).collect(),
        floats: tier != Tier::Integers,
    };
    let artifact = toolchain.build(program, target, &());
    Ok(Device {
        rules,
        toolchain,
        program: program.clone(),
        artifact: artifact.map_err(BuildError::rejection)?,
        pinout: pinout::ANY,
    })
}

/// Whether a module may be made for WASI: for tier 2, or with no tier and no rule.
pub fn may_be_wasi(checked: &Checked, tier: Option<Tier>) -> bool {
    let is_command = || checked.rules().next().is_none() && checked.type_of("main").is_some();
    tier.map_or_else(is_command, |tier| tier == Tier::Linux)
}

/// The module that `sno wasm` writes: a device's where that will do, and else one for WASI, whose
/// errors call the entry file `name`.
pub fn wasm(
    toolchain: &Toolchain,
    program: &Program,
    name: &str,
    tier: Option<Tier>,
    board: Option<Board>,
) -> Compiled<Vec<u8>> {
    check_safe_results(toolchain, program)?;
    match (
        build(toolchain, program, tier.unwrap_or(Tier::Floats)),
        board,
    ) {
        (Err(_), _) if may_be_wasi(program, tier) => {
            let target = Target::Wasi { name: name.into() };
            let artifact = toolchain.build(program, target, &());
            Ok(artifact.map_err(BuildError::into_reports)?.bytes.clone())
        }
        (device, Some(board)) => Ok(device?.on(board)?.wasm().to_vec()),
        (device, None) => Ok(device?.wasm().to_vec()),
    }
}

/// Fails with the errors, if there are any.
pub(crate) fn refuse(checked: &Checked, errors: Vec<Diagnostic>) -> Compiled<()> {
    if errors.is_empty() {
        return Ok(());
    }
    let first = errors.iter().take(sno_syntax::MAX_ERRORS);
    Err(first.map(|error| checked.sources.report(error)).collect())
}

fn no_rule(checked: &Checked) -> Diagnostic {
    let main = checked.names.iter().find(|typed| typed.name == "main");
    let start = Span::new(checked.sources.entry().id, 0, 0);
    Diagnostic::error(
        Code::UnsupportedTarget,
        main.map_or(start, |main| main.span),
        "The program has no rule, and a device runs only rules",
        "Start the name of a top-level function with `rule_`, as in \
         `rule_hot celsius = celsius > 30`.",
    )
}

pub(crate) fn internal(stop: Stop) -> Box<Report> {
    let cause = match stop {
        Stop::Internal(cause) | Stop::Trap(cause) => cause,
        limit => format!("{limit:?}"),
    };
    error(
        Code::CompileError,
        format!("Internal error: {cause}"),
        "This is a fault in the compiler, not in the rule. Writing it another way may avoid it.",
    )
}

impl Device<'_> {
    pub fn wasm(&self) -> &[u8] {
        &self.artifact.bytes
    }

    pub(crate) fn module(&self) -> &Module {
        let ir = self.artifact.ir.as_ref();
        ir.expect("a device's artifact keeps its IR")
    }

    fn on(self, board: Board) -> Compiled<Self> {
        if board.tier != Tier::Linux {
            refuse(&self.program, Audit::new(&self, board).pin_errors())?;
        }
        Ok(Device {
            pinout: board.pinout,
            ..self
        })
    }

    /// The rule with this name, whose `rule_` may be left out. With no name, the only rule.
    pub fn rule(&self, name: Option<&str>) -> Result<&Rule> {
        let named = |name: &str| self.rules.iter().find(|rule| rule.name == name);
        let (found, code, message) = match name {
            Some(name) => (
                named(name).or_else(|| named(&format!("rule_{name}"))),
                Code::NotFound,
                format!("There is no rule called {name}"),
            ),
            None => (
                self.rules.first().filter(|_| self.rules.len() == 1),
                Code::BadArgument,
                format!("The program has {} rules", self.rules.len()),
            ),
        };
        found.ok_or_else(|| {
            let hint = format!("Name the rule to run: {}.", self.rule_names());
            error(code, message, hint)
        })
    }

    /// The rules to choose from, as a list for a hint.
    pub fn rule_names(&self) -> String {
        let names: Vec<_> = self.rules.iter().take(40).map(|rule| &*rule.name).collect();
        names.join(", ")
    }

    /// Whether any rule drives or reads a pin.
    pub fn uses_pins(&self) -> bool {
        let mut imports = self.module().imports.iter();
        imports.any(|import| import.call != sno_ir::HostCall::Sleep)
    }

    /// The bytes of memory below the module's heap, if it has a memory.
    pub(crate) fn static_bytes(&self) -> Option<u32> {
        let segments = self.module().memory.as_ref()?.segments.iter();
        let ends = segments.map(|segment| segment.address + segment.bytes.len() as u32);
        Some(ends.max().unwrap_or(0).next_multiple_of(16))
    }
}
