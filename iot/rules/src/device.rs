//! Compiles a program's rules to the module that a device runs.

use sno_ir::Module;
use sno_lower::{Exports, Goal, Lowering, Platform, Target};
use sno_syntax::{Code, Diagnostic, Report, Span};
use sno_types::{Checked, Mode, NoImports, Source};

use crate::pinout::{self, Pinout};
use crate::safety::Audit;
use crate::{Board, Result, Rule, Tier, check_safe_results, error, rules};

/// A compiled module, which exports each rule under its own name.
#[derive(Clone, Debug)]
pub struct Device {
    pub wasm: Vec<u8>,
    pub rules: Vec<Rule>,
    pub(crate) module: Module,
    /// Those of the board that it was compiled for.
    pub(crate) pinout: Pinout,
}

/// Checks a text that imports nothing.
pub fn check(text: &str) -> Checked {
    sno_types::check(Source::text(text), Mode::Program, &mut NoImports)
}

/// Gives the program's own errors, if it has any. Tier 2 adds nothing to such a module.
pub fn compile(checked: &Checked, tier: Tier) -> std::result::Result<Device, Vec<Report>> {
    let device = lower(checked, tier)?;
    check_safe_results(checked)?;
    Ok(device)
}

/// Also refuses a constant pin that the board cannot serve.
pub fn compile_for(checked: &Checked, board: Board) -> std::result::Result<Device, Vec<Report>> {
    compile(checked, board.tier)?.on(checked, board)
}

fn lower(checked: &Checked, tier: Tier) -> std::result::Result<Device, Vec<Report>> {
    let report = |error: &Diagnostic| checked.sources.report(error);
    let Some(program) = checked.program() else {
        return Err(checked.errors().map(report).collect());
    };
    let rules = rules(checked).map_err(|error| vec![report(&error)])?;
    if rules.is_empty() {
        return Err(vec![report(&no_rule(checked))]);
    }
    let defs: Vec<_> = rules.iter().map(|rule| rule.def).collect();
    let target = Target {
        platform: Platform::Device {
            floats: tier != Tier::Integers,
        },
        goal: Goal::Small,
        ..Target::default()
    };
    let lower = || Lowering::new().lower_for(program, Exports::Rules(&defs), target);
    let lowered =
        sno_budget::catch_panic(lower).map_err(|_| vec![*internal("the compiler panicked")])?;
    let module = lowered.map_err(|error| vec![report(&error)])?.module;
    Ok(Device {
        wasm: sno_wasm::emit(&module),
        rules,
        module,
        pinout: pinout::ANY,
    })
}

/// Whether a module may be made for WASI: for tier 2, or with no tier and no rule.
pub fn may_be_wasi(checked: &Checked, tier: Option<Tier>) -> bool {
    let is_command = || checked.rules().next().is_none() && checked.type_of("main").is_some();
    tier.map_or_else(is_command, |tier| tier == Tier::Linux)
}

/// The module that `sno wasm` writes: a device's where that will do, and else the one from `wasi`.
pub fn wasm(
    checked: &Checked,
    tier: Option<Tier>,
    board: Option<Board>,
    wasi: impl FnOnce() -> std::result::Result<Vec<u8>, Vec<Report>>,
) -> std::result::Result<Vec<u8>, Vec<Report>> {
    check_safe_results(checked)?;
    match (lower(checked, tier.unwrap_or(Tier::Floats)), board) {
        (Err(_), _) if may_be_wasi(checked, tier) => wasi(),
        (device, Some(board)) => Ok(device?.on(checked, board)?.wasm),
        (device, None) => Ok(device?.wasm),
    }
}

/// Fails with the errors, if there are any.
pub(crate) fn refuse(
    checked: &Checked,
    errors: Vec<Diagnostic>,
) -> std::result::Result<(), Vec<Report>> {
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

pub(crate) fn internal(cause: impl std::fmt::Display) -> Box<Report> {
    error(
        Code::CompileError,
        format!("Internal error: {cause}"),
        "This is a fault in the compiler, not in the rule. Writing it another way may avoid it.",
    )
}

impl Device {
    fn on(self, checked: &Checked, board: Board) -> std::result::Result<Device, Vec<Report>> {
        if board.tier != Tier::Linux {
            refuse(checked, Audit::new(checked, &self, board).pin_errors())?;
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
        let mut imports = self.module.imports.iter();
        imports.any(|import| import.call.import_name().starts_with("gpio_"))
    }

    /// The bytes of memory below the module's heap, if it has a memory.
    pub(crate) fn static_bytes(&self) -> Option<u32> {
        let segments = self.module.memory.as_ref()?.segments.iter();
        let ends = segments.map(|segment| segment.address + segment.bytes.len() as u32);
        Some(ends.max().unwrap_or(0).next_multiple_of(16))
    }
}
