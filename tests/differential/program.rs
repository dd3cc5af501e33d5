//! Whole programs: definitions that recurse over their first parameter, and a `main`.

use std::cell::RefCell;
use std::rc::Rc;

use crate::control::{Arm, first_match};
use crate::generator::*;
use crate::reference::{Env, Later, Machine, Meaning, Stop, Value};

/// It settles the order of the record's fields too.
const HEADER: &str = "type Three = {a : Int, b : Int, c : Int}\nTree t = Leaf | Fork (Tree t) t (Tree t)\ncall f x = f x\n";

pub struct Sample {
    pub seed: u64,
    definitions: String,
    main: String,
    pub printed: String,
    /// The value of `main` as it is shown, or the kind of its error.
    pub result: Result<String, &'static str>,
}

/// One file that holds these programs. If there are several, its argument is the seed of the one
/// to run.
pub fn source(samples: &[Sample]) -> String {
    if let [only] = samples {
        return format!("{HEADER}{}main ={}\n", only.definitions, only.main);
    }
    let (mut programs, mut choices) = (String::new(), String::new());
    for Sample {
        seed,
        definitions,
        main,
        ..
    } in samples
    {
        programs += &format!("{definitions}main{seed} () ={main}\n");
        choices += &format!("choose \"{seed}\" = show (main{seed} ())\n");
    }
    format!("{HEADER}{programs}{choices}choose _ = \"\"\nmain = choose (head args)\n")
}

/// The program of a seed, unless it runs for too long.
pub fn sample(seed: u64) -> Option<Sample> {
    let mut generator = Generator::new(seed);
    let mut definitions = String::new();
    for _ in 0..generator.below(4) {
        definitions += &if generator.below(5) == 0 {
            generator.value()
        } else {
            generator.function()
        };
    }
    let results = generator
        .definitions
        .iter()
        .map(|definition| definition.result.clone());
    let mut types: Vec<Type> = results.take(2).collect();
    types.resize_with(2, || generator.any_type(2));
    let main = generator.block(&Type::Record(types.into()), 4);

    let mut machine = Machine::default();
    let result = match (main.meaning)(&mut machine, &Env::default())
        .and_then(|value| machine.show(&value))
    {
        Ok(shown) => Ok(shown),
        Err(Stop::Failed(code)) => Err(code),
        Err(Stop::TooLong) => return None,
    };
    Some(Sample {
        seed,
        definitions,
        main: indented(&main.text),
        printed: machine.printed,
        result,
    })
}

impl Generator {
    fn define(
        &mut self,
        params: Vec<Type>,
        result: Type,
        smaller: Option<Vec<Piece>>,
    ) -> (String, Later) {
        let name = format!("f{}_{}", self.seed, self.definitions.len());
        let meaning = Later::default();
        self.definitions.push(Definition {
            name: name.clone(),
            params,
            result,
            meaning: meaning.clone(),
            smaller,
        });
        (name, meaning)
    }

    /// A value, which is computed at its first use and only then.
    fn value(&mut self) -> String {
        let ty = self.any_type(2);
        let body = self.block(&ty, 2);
        let (name, later) = self.define(Vec::new(), ty, None);
        let kept: RefCell<Option<Value>> = RefCell::default();
        let meaning: Meaning = Rc::new(move |machine, env| {
            let known = kept.borrow().clone();
            let value = known.map_or_else(|| (body.meaning)(machine, env), Ok)?;
            Ok(kept.borrow_mut().insert(value).clone())
        });
        later.replace(Some(meaning));
        format!("{name} ={}\n", indented(&body.text))
    }

    fn function(&mut self) -> String {
        let item = self.any_type(1);
        let matched = if self.below(3) == 0 {
            Type::Tree(item.into())
        } else {
            item.list()
        };
        let others: Vec<Type> = (0..self.below(3)).map(|_| self.any_type(2)).collect();
        let params = [std::slice::from_ref(&matched), &others].concat();
        let result = if self.below(3) == 0 {
            self.any_type(2)
        } else {
            params[self.below(params.len())].clone()
        };
        let (name, later) = self.define(params, result.clone(), Some(Vec::new()));
        let own = self.definitions.len() - 1;
        let (names, arms) = self.under(&others, |this, _| {
            let arms = this.shapes(&matched).into_iter().map(|shape| {
                let types = shape.1.clone();
                this.arm(shape, |this, parts| {
                    let smaller = parts.iter().zip(&types).filter(|(_, ty)| **ty == matched);
                    this.definitions[own].smaller =
                        Some(smaller.map(|(name, _)| variable(*name)).collect());
                    this.block(&result, 3)
                })
            });
            arms.collect::<Vec<Arm>>()
        });
        self.definitions[own].smaller = None;
        let rest: String = names.iter().map(|name| format!(" v{name}")).collect();
        let text = arms
            .iter()
            .map(|arm| format!("{name} {}{rest} ={}\n", arm.pattern, arm.body))
            .collect();
        let meaning: Meaning = Rc::new(move |machine, args| {
            let values: Vec<Value> = (1..=names.len())
                .map(|position| args.get(position))
                .collect();
            first_match(
                &arms,
                machine,
                &Env::default().with_all(&names, &values),
                &args.get(0),
            )
        });
        later.replace(Some(meaning));
        text
    }
}
