//! What a rule decides on both sides of each threshold, found by running the device's own bytes.
//!
//! A threshold is a number that an input is compared with. It is also wherever else the result
//! starts or stops changing. The other inputs are drawn until the threshold makes a difference.

use std::time::{Duration, Instant};

use fastrand::Rng;
use sno_rules::{Rule, Runner, Scalar, ScalarType, Tier};
use sno_syntax::Code;
use sno_toolchain::{Program, Toolchain};

use crate::steps::{Inputs, Scale, around, sweep};
use crate::thresholds::{self, Threshold};

const SETTINGS_TRIED: usize = 1500;
/// Chance would seldom make many comparisons hold at once, or fail at once.
const ONE_SIDED_TRIED: usize = 64;
/// Searching costs far more than comparing two sides.
const SETTINGS_SEARCHED: usize = 24;
const MAX_THRESHOLDS: usize = 8;
const MAX_RULES: usize = 8;
/// Only a rule that loops comes near it.
const TIME: Duration = Duration::from_secs(20);

/// One rule's table.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Decisions {
    pub rule: String,
    pub inputs: Vec<String>,
    pub rows: Vec<Row>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Row {
    /// What its group of rows shows, as in `level at 950`.
    pub threshold: String,
    pub inputs: Vec<String>,
    /// The value, or why there is none.
    pub result: String,
}

pub fn of(toolchain: &Toolchain, program: &Program, warnings: &mut Vec<String>) -> Vec<Decisions> {
    let Ok(device) = sno_rules::compile(toolchain, program, Tier::Floats) else {
        warnings
            .push("The rule needs an operating system, so its decisions were not tried.".into());
        return Vec::new();
    };
    let (code, started) = (program.sources.entry().text(), Instant::now());
    let table = |rule: &Rule| {
        let runner = Runner::new(&device, rule).ok()?;
        let params = rule.params.iter().enumerate();
        let written =
            params.map(|(at, param)| thresholds::written(code, &rule.name, at, &param.name));
        let written: Vec<_> = written.collect();
        let scales = rule.params.iter().zip(&written);
        let mut explorer = Explorer {
            rule,
            runner,
            scales: scales
                .map(|(param, written)| Scale::new(param.ty, written))
                .collect(),
            started,
            failure: None,
        };
        Some(explorer.table(code, &written, warnings))
    };
    device
        .rules
        .iter()
        .take(MAX_RULES)
        .filter_map(table)
        .collect()
}

struct Explorer<'a> {
    rule: &'a Rule,
    runner: Runner<'a>,
    /// One for each parameter.
    scales: Vec<Scale>,
    started: Instant,
    /// Why a row of the table has no result, if not for a contract.
    failure: Option<Code>,
}

impl Explorer<'_> {
    fn table(
        &mut self,
        code: &str,
        compared: &[Vec<Threshold>],
        warnings: &mut Vec<String>,
    ) -> Decisions {
        let rule = self.rule;
        let params = || rule.params.iter().enumerate();
        let scaled = self.scales.iter().zip(compared);
        let written = scaled.map(|(scale, all)| scale.steps(all.iter().map(|one| one.number)));
        let written: Vec<Vec<i64>> = written.collect();
        let mut numbers = thresholds::numbers(code);
        // A computed threshold may lie beyond every number that is written.
        let far = 10.0
            * numbers
                .iter()
                .fold(1.0, |far: f64, number| far.max(number.abs()));
        numbers.extend([-far, 0.0, far]);
        let pools = self
            .scales
            .iter()
            .map(|scale| around(&scale.steps(numbers.iter().copied())));
        let pools: Vec<Vec<i64>> = pools.collect();
        let settings = self.settings(compared, &written, &pools);

        let mut rows = Vec::new();
        for (at, param) in params().filter(|(_, param)| param.ty != ScalarType::Unit) {
            let groups = match param.ty {
                ScalarType::Bool => self.best(&settings, at, &[0, 1]).into_iter().collect(),
                _ => self.thresholds(&settings, at, &written[at], &pools[at]),
            };
            if !groups.iter().any(|group: &Vec<Inputs>| self.varies(group)) {
                warnings.push(format!(
                    "In no case that was tried does {} change the result of {}.",
                    param.name, rule.name
                ));
            }
            for group in groups {
                let threshold = match group.len() {
                    3 => format!("{} at {}", param.name, self.scales[at].value(group[1][at])),
                    _ => param.name.clone(),
                };
                rows.extend(group.iter().map(|inputs| self.row(&threshold, inputs)));
            }
        }
        if rows.is_empty() {
            let any = settings.first().cloned();
            rows.push(self.row("none", &any.unwrap_or(vec![0; pools.len()])));
        }
        if let Some(code) = self.failure {
            warnings.push(format!(
                "{} fails with {code} in some of its decisions.",
                rule.name
            ));
        }
        if self.started.elapsed() > TIME {
            warnings.push(format!(
                "{} is slow, so not all of its decisions were tried.",
                rule.name
            ));
        }
        Decisions {
            rule: rule.name.clone(),
            inputs: params().map(|(_, param)| param.name.clone()).collect(),
            rows,
        }
    }

    /// Inputs that the rule admits, from around its own thresholds and its other numbers.
    fn settings(
        &mut self,
        compared: &[Vec<Threshold>],
        written: &[Vec<i64>],
        pools: &[Vec<i64>],
    ) -> Vec<Inputs> {
        let mut random = Rng::with_seed(1);
        let mut settings: Vec<Inputs> = Vec::new();
        for round in 0..SETTINGS_TRIED + ONE_SIDED_TRIED {
            let draw = |(at, param): (usize, &sno_rules::Param)| match param.ty {
                ScalarType::Bool => random.i64(0..=1),
                _ if round >= SETTINGS_TRIED && !compared[at].is_empty() => {
                    let one = compared[at][random.usize(..compared[at].len())];
                    self.scales[at].step(one.number) + one.sides[round % 2]
                }
                _ if written[at].is_empty() || random.u8(0..4) == 0 => {
                    *random.choice(&pools[at]).unwrap_or(&0)
                }
                _ => random.choice(&written[at]).unwrap_or(&0) + random.i64(-1..=1),
            };
            let inputs: Inputs = self.rule.params.iter().enumerate().map(draw).collect();
            if !settings.contains(&inputs) && self.call(&inputs).is_ok() {
                settings.push(inputs);
            }
        }
        settings
    }

    /// One input at each of `values`, with the others set so that it matters, if it ever does.
    fn best(&mut self, settings: &[Inputs], at: usize, values: &[i64]) -> Option<Vec<Inputs>> {
        let mut groups = settings.iter().map(|setting| sweep(setting, at, values));
        let first = groups.clone().next();
        // A counter differs on both sides of any number. At its threshold it also stops or jumps.
        let telling = groups
            .clone()
            .find(|group| self.varies(group) && !self.is_even_slope(group));
        telling
            .or_else(|| groups.find(|group| self.varies(group)))
            .or(first)
    }

    /// A group of three for each threshold of one input, or else a pair that shows its slope.
    fn thresholds(
        &mut self,
        settings: &[Inputs],
        at: usize,
        written: &[i64],
        pool: &[i64],
    ) -> Vec<Vec<Inputs>> {
        let sides = |point: &i64| self.best(settings, at, &around(&[*point]));
        let mut groups: Vec<_> = written
            .iter()
            .take(MAX_THRESHOLDS)
            .filter_map(sides)
            .collect();
        let searched = settings.iter().take(SETTINGS_SEARCHED);
        let richest = searched.max_by_key(|setting| self.search(setting, at, pool).len());
        // A flag such as `prev` often chooses between two thresholds.
        let flags = (0..self.rule.params.len())
            .filter(|flag| self.rule.params[*flag].ty == ScalarType::Bool);
        let flipped = flags
            .flat_map(|flag| richest.map(|setting| sweep(setting, flag, &[1 - setting[flag]])));
        let related: Vec<Inputs> = richest
            .cloned()
            .into_iter()
            .chain(flipped.flatten())
            .collect();
        for group in related
            .iter()
            .flat_map(|setting| self.search(setting, at, pool))
        {
            if groups.len() < MAX_THRESHOLDS && is_new(&groups, at, group[1][at]) {
                groups.push(group);
            }
        }
        groups.sort_by_key(|group| group[1][at]);
        if groups.is_empty() {
            let mut pairs = settings.iter().flat_map(|setting| {
                sweep(setting, at, &[setting[at] + 1])
                    .pop()
                    .map(|next| vec![setting.clone(), next])
            });
            groups.extend(pairs.find(|pair| self.varies(pair)));
        }
        groups
    }

    /// The places where the result starts or stops changing with one input.
    fn search(&mut self, setting: &Inputs, at: usize, pool: &[i64]) -> Vec<Vec<Inputs>> {
        let mut admitted = sweep(setting, at, pool);
        admitted.retain(|inputs| self.call(inputs).is_ok());
        let mut groups = Vec::new();
        for pair in admitted.windows(2) {
            let (mut near, far) = (pair[0].clone(), pair[1].clone());
            let mut edges = Vec::new();
            while edges.len() < MAX_THRESHOLDS && self.call(&near) != self.call(&far) {
                near[at] = self.edge(&near, at, far[at]);
                edges.push(near[at]);
                near[at] += 1;
            }
            edges.extend((!edges.is_empty()).then(|| self.edge(&far, at, pair[0][at])));
            for edge in edges {
                let group = sweep(setting, at, &around(&[edge]));
                let is_admitted = group.iter().all(|inputs| self.call(inputs).is_ok());
                let is_flat_on_a_side = group.windows(2).any(|side| !self.varies(side));
                if is_admitted && is_flat_on_a_side && is_new(&groups, at, edge) {
                    groups.push(group);
                }
            }
        }
        groups
    }

    /// The last value on the way to `far` at which the result is still that of `start`.
    fn edge(&mut self, start: &Inputs, at: usize, mut far: i64) -> i64 {
        let (result, mut near) = (self.call(start), start[at]);
        while near.abs_diff(far) > 1 {
            let middle = near.midpoint(far);
            match self.call(&sweep(start, at, &[middle])[0]) == result {
                true => near = middle,
                false => far = middle,
            }
        }
        near
    }

    fn varies(&mut self, group: &[Inputs]) -> bool {
        let results: Vec<Scalar> = group
            .iter()
            .filter_map(|inputs| self.call(inputs).ok())
            .collect();
        results.iter().any(|result| *result != results[0])
    }

    fn is_even_slope(&mut self, group: &[Inputs]) -> bool {
        let results: Vec<_> = group.iter().map(|inputs| self.call(inputs)).collect();
        matches!(results[..], [Ok(Scalar::Int(a)), Ok(Scalar::Int(b)), Ok(Scalar::Int(c))]
            if b.wrapping_sub(a) == c.wrapping_sub(b))
    }

    fn values(&self, inputs: &Inputs) -> Vec<Scalar> {
        let scaled = self.scales.iter().zip(inputs);
        scaled.map(|(scale, steps)| scale.value(*steps)).collect()
    }

    fn call(&mut self, inputs: &Inputs) -> Result<Scalar, Code> {
        if self.started.elapsed() > TIME {
            return Err(Code::Timeout);
        }
        self.runner
            .call(&self.values(inputs))
            .map_err(|trap| trap.code)
    }

    fn row(&mut self, threshold: &str, inputs: &Inputs) -> Row {
        let result = self.call(inputs);
        self.failure =
            (self.failure).or(result.err().filter(|code| *code != Code::ContractViolation));
        Row {
            threshold: threshold.to_owned(),
            inputs: self.values(inputs).iter().map(Scalar::to_string).collect(),
            result: match result {
                Ok(result) => result.to_string(),
                Err(code) => format!("trap: {code}"),
            },
        }
    }
}

fn is_new(groups: &[Vec<Inputs>], at: usize, point: i64) -> bool {
    groups.iter().all(|known| known[1][at].abs_diff(point) > 1)
}
