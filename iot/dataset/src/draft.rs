//! One rule in the making: its parameters, its random choices, and at last its text and examples.

use fastrand::Rng;
use serde_json::Value;

use crate::Example;
use crate::vocabulary::{Sensor, Vertical};

const EXAMPLES: usize = 6;
/// How many inputs are tried in search of each result.
const TRIES: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Int,
    Bool,
    /// Held in tenths.
    Float,
}

impl Type {
    pub fn literal(self, value: i64) -> String {
        self.json(value).to_string()
    }

    fn json(self, value: i64) -> Value {
        match self {
            Type::Int => value.into(),
            Type::Bool => (value != 0).into(),
            Type::Float => (value as f64 / 10.0).into(),
        }
    }
}

#[derive(Clone)]
pub struct Param {
    pub at: usize,
    pub name: String,
    pub ty: Type,
}

/// A rule's result for its inputs.
pub type Meaning = Box<dyn Fn(&[i64]) -> i64>;

pub struct Rule {
    /// A pattern for [`crate::wording::Wording`].
    pub wording: String,
    /// The words that name it.
    pub title: String,
    pub result: Type,
    pub contracts: Vec<String>,
    /// The patterns and body of each equation before the last.
    pub cases: Vec<(String, String)>,
    pub body: String,
    pub meaning: Meaning,
}

impl Rule {
    pub fn new<T: Into<i64>>(
        wording: String,
        title: &str,
        result: Type,
        ensures: String,
        body: String,
        meaning: impl Fn(&[i64]) -> T + 'static,
    ) -> Rule {
        Rule {
            wording,
            title: title.to_owned(),
            result,
            contracts: vec![format!("ensures {ensures}")],
            cases: Vec::new(),
            body,
            meaning: Box::new(move |inputs| meaning(inputs).into()),
        }
    }

    pub fn requiring(mut self, condition: String) -> Rule {
        self.contracts.insert(0, format!("requires {condition}"));
        self
    }
}

pub struct Draft {
    pub rng: Rng,
    pub vertical: &'static Vertical,
    /// Each with the values that its examples take. After `prev`, they are in the prompt's order.
    params: Vec<(Param, Vec<i64>)>,
}

impl Draft {
    pub fn new(rng: Rng, vertical: &'static Vertical) -> Draft {
        Draft {
            rng,
            vertical,
            params: Vec::new(),
        }
    }

    pub fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        *self.pick_from(options)
    }

    pub fn pick_from<'a, T>(&mut self, options: &'a [T]) -> &'a T {
        &options[self.rng.u32(..options.len() as u32) as usize]
    }

    /// Distinct numbers in rising order, half of them round, as people choose them.
    pub fn numbers<const N: usize>(&mut self, range: &std::ops::RangeInclusive<i64>) -> [i64; N] {
        loop {
            let mut numbers = [(); N].map(|()| {
                let number = self.rng.i64(range.clone());
                let rounded = number - number % if number > 300 { 50 } else { 5 };
                if self.rng.bool() && range.contains(&rounded) {
                    rounded
                } else {
                    number
                }
            });
            numbers.sort_unstable();
            if numbers.is_sorted_by(|a, b| a < b) {
                return numbers;
            }
        }
    }

    pub fn param(&mut self, name: &str, ty: Type, values: &[i64]) -> Param {
        let param = Param {
            at: self.params.len(),
            name: name.to_owned(),
            ty,
        };
        self.params.push((param.clone(), values.to_vec()));
        param
    }

    pub fn has_param(&self, name: &str) -> bool {
        self.params.iter().any(|(param, _)| param.name == name)
    }

    /// One that the rule does not read yet, as its next parameter.
    pub fn sensor(&mut self, among: &'static [Sensor]) -> (&'static Sensor, Param) {
        loop {
            let sensor = self.pick_from(among);
            let name = identifier(sensor.phrase.rsplit(' ').take(1));
            if !self.has_param(&name) {
                let ty = if sensor.is_float {
                    Type::Float
                } else {
                    Type::Int
                };
                return (sensor, self.param(&name, ty, &[]));
            }
        }
    }

    /// Has the examples try both sides of a threshold.
    pub fn try_around(&mut self, param: &Param, threshold: i64) {
        self.params[param.at]
            .1
            .extend(threshold - 1..=threshold + 1);
    }

    pub fn code(&self, rule: &Rule) -> String {
        let name = format!("rule_{}", identifier(rule.title.split(' ')));
        let params = || self.params.iter().map(|(param, _)| param);
        let types: String = params()
            .map(|param| format!("{:?} -> ", param.ty))
            .collect();
        let mut code = format!("{name} : {types}{:?}\n", rule.result);
        for contract in &rule.contracts {
            code += &format!("  {contract}\n");
        }
        for (patterns, body) in &rule.cases {
            code += &format!("{name} {patterns} = {body}\n");
        }
        let names: Vec<&str> = params().map(|param| &*param.name).collect();
        code + &format!("{name} {} = {}\n", names.join(" "), rule.body)
    }

    /// The equations, with each parameter's position for its name.
    pub fn without_names(&self, rule: &Rule) -> String {
        let cases = rule
            .cases
            .iter()
            .map(|(patterns, body)| format!("{patterns} = {body}; "));
        let text = cases.collect::<String>() + &rule.body;
        let word = |word: &str| match self.params.iter().position(|(param, _)| param.name == word) {
            Some(at) => format!("#{at} "),
            None => format!("{word} "),
        };
        text.split([' ', '(', ')']).map(word).collect()
    }

    /// Inputs with different results come first.
    pub fn examples(&mut self, rule: &Rule) -> Vec<Example> {
        let params = self.params.clone();
        let (mut chosen, mut spare) = (Vec::<(Vec<i64>, i64)>::new(), Vec::new());
        for _ in 0..TRIES {
            let inputs: Vec<i64> = params.iter().map(|(_, values)| self.pick(values)).collect();
            let output = (rule.meaning)(&inputs);
            if chosen.iter().all(|(_, seen)| *seen != output) {
                chosen.push((inputs, output));
            } else if chosen.iter().chain(&spare).all(|(seen, _)| *seen != inputs) {
                spare.push((inputs, output));
            }
        }
        let named =
            |((param, _), value): (&(Param, _), i64)| (param.name.clone(), param.ty.json(value));
        let example = |(inputs, output): (Vec<i64>, i64)| Example {
            inputs: params.iter().zip(inputs).map(named).collect(),
            output: rule.result.json(output),
        };
        chosen
            .into_iter()
            .chain(spare)
            .take(EXAMPLES)
            .map(example)
            .collect()
    }
}

pub fn identifier<'a>(words: impl Iterator<Item = &'a str>) -> String {
    let telling = words.filter(|word| !["the", "a", "an", "is"].contains(word));
    telling.collect::<Vec<_>>().join("_").to_lowercase()
}
