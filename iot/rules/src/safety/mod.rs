//! Holds compiled rules to a board's pins, and to having a safe state that they need and allow.

mod promises;
mod survey;

use std::collections::HashSet;

use sno_syntax::{Code, Diagnostic, Span};
use sno_toolchain::Toolchain;
use sno_types::{DefId, Expr, ExprKind, Literal, Program};

pub use promises::check_safe_results;

use crate::pinout::Direction;
use crate::{Board, Device, Pins, Rule, ScalarType, Tier};
use survey::{Access, Hazard, PinUse, Survey, survey};

/// What the compiled code of each rule may do on one board.
pub(crate) struct Audit<'a> {
    program: &'a Program,
    board: Board,
    rules: Vec<(&'a Rule, Survey)>,
}

/// What the firmware gives one call.
pub(crate) struct Allowance {
    pub steps: usize,
    pub stack_bytes: usize,
}

/// The rules that write a pin which some call of some rule may have made an input. Nothing is known
/// of a file that no board can run.
pub fn writers_of_inputs(
    toolchain: &Toolchain,
    program: &sno_toolchain::Program,
) -> Option<Vec<DefId>> {
    let device = crate::device::build(toolchain, program, Tier::Floats).ok()?;
    let rules = surveyed(&device);
    let inputs = possible_inputs(&rules);
    let writes_input =
        |survey: &Survey| survey.pins.iter().any(|used| used.may_write_one_of(inputs));
    let writers = rules.iter().filter(|(_, survey)| writes_input(survey));
    Some(writers.map(|(rule, _)| rule.def).collect())
}

fn surveyed<'a>(device: &'a Device) -> Vec<(&'a Rule, Survey)> {
    let exported = device.rules.iter().zip(&device.module().exports);
    exported
        .map(|(rule, export)| (rule, survey(device.module(), export.function)))
        .collect()
}

impl PinUse {
    fn may_write_one_of(&self, inputs: u64) -> bool {
        let pins = self.pin.map_or(u64::MAX, pin_bit);
        self.access == Access::Write && !self.is_output && pins & inputs != 0
    }

    fn direction(&self) -> Direction {
        match self.access {
            Access::Read | Access::MakeInput => Direction::Input,
            Access::Write | Access::MakeOutput => Direction::Output,
        }
    }
}

impl<'a> Audit<'a> {
    pub fn new(device: &'a Device, board: Board) -> Audit<'a> {
        Audit {
            program: device.program.program().expect("it has compiled"),
            board,
            rules: surveyed(device),
        }
    }

    /// Each rule's declared and constant pins. A declared one comes with its place.
    fn constant_pins(&self) -> impl Iterator<Item = (&Rule, i64, Direction, Option<Span>)> {
        self.rules.iter().flat_map(|(rule, survey)| {
            let declared = rule.declared.pins.iter();
            let declared =
                declared.map(|pin| (*rule, pin.number.into(), Direction::Output, Some(pin.span)));
            let certain = survey.pins.iter().filter(|used| used.is_certain);
            declared
                .chain(certain.filter_map(|used| Some((*rule, used.pin?, used.direction(), None))))
        })
    }

    /// An error for each such pin that the board cannot serve.
    pub fn pin_errors(&self) -> Vec<Diagnostic> {
        let Board { name, pinout, .. } = self.board;
        let (mut named, mut errors) = (Vec::new(), Vec::new());
        for (rule, pin, direction, place) in self.constant_pins() {
            let Some(because) = pinout.objection(pin, direction) else {
                continue;
            };
            if named.contains(&pin) || named.len() == sno_syntax::MAX_ERRORS {
                continue;
            }
            named.push(pin);
            let verb = match direction {
                Direction::Input => "read",
                Direction::Output => "drive",
            };
            let mut hint = format!("Use one of the pins {}.", pinout.listed(direction));
            if Pins::numbered(pin).is_some() {
                hint += &format!(
                    " If your own board layer serves this one, give `sno firmware` the flag \
                     `--extra-pins {pin}`."
                );
            }
            errors.push(Diagnostic::error(
                Code::UnsupportedTarget,
                place.unwrap_or_else(|| self.place_of(rule, pin)),
                format!(
                    "On {name}, {} cannot {verb} pin {pin}, which {because}",
                    rule.name
                ),
                hint,
            ));
        }
        errors
    }

    pub fn serial_warning(&self) -> Option<Diagnostic> {
        let Board { name, pinout, .. } = self.board;
        let is_serial = |pin: i64| pinout.serial.iter().any(|own| i64::from(*own) == pin);
        let (rule, pin, _, place) = self.constant_pins().find(|used| is_serial(used.1))?;
        Some(Diagnostic::warning(
            Code::UnsupportedTarget,
            place.unwrap_or_else(|| self.place_of(rule, pin)),
            format!(
                "{} takes pin {pin}, which the serial port of {name} needs",
                rule.name
            ),
            "Use another pin, unless your io.c does without the serial port.",
        ))
    }

    /// Compiled code has no places, so this looks for the number where the rule may have it from.
    fn place_of(&self, rule: &Rule, pin: i64) -> Span {
        let is_pin =
            |expr: &Expr| matches!(expr.kind, ExprKind::Literal(Literal::Int(n)) if n == pin);
        let is_pin_function = |head: &Expr| match head.kind {
            ExprKind::Def(id) => self.program.def(id).name.starts_with("gpio_"),
            _ => false,
        };
        let body = |id| {
            self.program
                .def(id)
                .function
                .as_ref()
                .map(|function| &function.body)
        };
        let mut pending: Vec<&Expr> = body(rule.def).into_iter().collect();
        let (mut seen, mut elsewhere) = (HashSet::from([rule.def]), Vec::new());
        while let Some(expr) = pending.pop() {
            match &expr.kind {
                ExprKind::Apply(head, args) if is_pin_function(head) && is_pin(&args[0]) => {
                    return args[0].span;
                }
                ExprKind::Def(id) if !self.program.is_library_def(*id) && seen.insert(*id) => {
                    pending.extend(body(*id));
                }
                _ if is_pin(expr) => elsewhere.push(expr.span),
                _ => expr.each_part(&mut |part| pending.push(part)),
            }
        }
        match elsewhere[..] {
            [only] => only,
            _ => rule.span,
        }
    }

    /// An error for each rule that can fail, and does not say what it then gives.
    pub fn undeclared_errors(&self, allowance: &Allowance) -> Vec<Diagnostic> {
        let inputs = possible_inputs(&self.rules);
        let mut errors = Vec::new();
        for (rule, survey) in &self.rules {
            let has_pins = !rule.declared.pins.is_empty();
            if rule.declared.result.is_some() || rule.result == ScalarType::Unit && has_pins {
                continue;
            }
            let Some(cause) = self.cause(rule, survey, inputs, allowance) else {
                continue;
            };
            let lines = match rule.result {
                ScalarType::Bool => "`--- safe: true` or `--- safe: false`",
                ScalarType::Int => "a line such as `--- safe: 0`",
                ScalarType::Float => "a line such as `--- safe: 0.0`",
                ScalarType::Unit => "`--- safe: ()`",
            };
            let lacking = if has_pins { "result" } else { "state" };
            errors.push(
                Diagnostic::error(
                    Code::UnsupportedTarget,
                    rule.span,
                    format!("{} can fail, and declares no safe {lacking}", rule.name),
                    format!(
                        "Above the rule, write {lines}, with the result that does no harm when its \
                         inputs cannot be trusted. The pins that it writes go low, unless you add \
                         one as in `, pin 5 = 1`."
                    ),
                )
                .with_note(format!("It {cause}.")),
            );
        }
        errors
    }

    /// Completes "It ...".
    fn cause(
        &self,
        rule: &Rule,
        survey: &Survey,
        inputs: u64,
        given: &Allowance,
    ) -> Option<String> {
        let function = self.program.def(rule.def).function.as_ref();
        let has_contract = function.is_some_and(|function| function.contract.is_some());
        let is_long = survey.steps > given.steps || survey.stack_bytes > given.stack_bytes;
        let cause = match survey.hazard.or(is_long.then_some(Hazard::Length)) {
            Some(Hazard::Heap) => "takes memory, which can run out",
            Some(Hazard::Check) if has_contract => "traps when its contract or another check fails",
            Some(Hazard::Check) => {
                "has a check that can trap, as for an overflow, a zero divisor or a missed case"
            }
            Some(Hazard::Repetition) => "repeats, and can run out of steps or stack",
            Some(Hazard::Length) => "is long enough to run out of steps or stack",
            None => {
                return survey
                    .pins
                    .iter()
                    .find_map(|used| self.pin_cause(used, inputs));
            }
        };
        Some(cause.to_owned())
    }

    fn pin_cause(&self, used: &PinUse, inputs: u64) -> Option<String> {
        let Some(pin) = used.pin else {
            return Some("computes the number of a pin, which the board may lack".to_owned());
        };
        if let Some(because) = self.board.pinout.objection(pin, used.direction()) {
            return Some(format!("may use pin {pin}, which {because}"));
        }
        used.may_write_one_of(inputs).then(|| {
            format!("writes pin {pin}, which `gpio_read` or `gpio_mode` may have made an input")
        })
    }
}

/// The pins that only Linux has all share one bit.
fn pin_bit(pin: i64) -> u64 {
    1 << pin.clamp(0, 63)
}

/// One bit for each pin that some rule may make an input. Reading leaves an output as it is.
fn possible_inputs(rules: &[(&Rule, Survey)]) -> u64 {
    let declared = rules.iter().flat_map(|(rule, _)| &rule.declared.pins);
    let declared =
        declared.fold(0, |all, pin| all | pin_bit(pin.number.into())) & !pin_bit(i64::MAX);
    let uses = rules.iter().flat_map(|(_, survey)| &survey.pins);
    uses.fold(0, |inputs, used| {
        let pins = used.pin.map_or(u64::MAX, pin_bit);
        match used.access {
            Access::MakeInput => inputs | pins,
            Access::Read if !used.is_output => inputs | pins & !declared,
            _ => inputs,
        }
    })
}
