//! What generated programs mean. This shares no code with the compiler.

use std::cell::RefCell;
use std::cmp::Ordering;
use std::rc::Rc;

/// A program that needs more is thrown away.
const MAX_STEPS: usize = 40_000;

#[derive(Clone)]
pub enum Value {
    Int(i64),
    Float(f64),
    Bool(bool),
    Text(Rc<str>),
    List(Rc<[Value]>),
    Record(Rc<[(&'static str, Value)]>),
    Tuple(Rc<[Value]>),
    /// A constructor's position and name, and its fields.
    Variant(u8, &'static str, Rc<[Value]>),
    Function(Callable),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// The kind of a run-time error.
    Failed(&'static str),
    TooLong,
}

pub type Evaluated<T = Value> = Result<T, Stop>;
pub type Callable = Rc<dyn Fn(&mut Machine, Value) -> Evaluated>;
pub type Meaning = Rc<dyn Fn(&mut Machine, &Env) -> Evaluated>;

/// Local variables, by number.
#[derive(Clone, Default)]
pub struct Env(Option<Rc<(usize, Value, Env)>>);

impl Env {
    pub fn with(&self, name: usize, value: Value) -> Env {
        Env(Some(Rc::new((name, value, self.clone()))))
    }

    pub fn with_all(&self, names: &[usize], values: &[Value]) -> Env {
        names
            .iter()
            .zip(values)
            .fold(self.clone(), |env, (name, value)| {
                env.with(*name, value.clone())
            })
    }

    pub fn get(&self, name: usize) -> Value {
        let (bound, value, outer) = &**self.0.as_ref().expect("a bound name");
        if *bound == name {
            value.clone()
        } else {
            outer.get(name)
        }
    }
}

#[derive(Default)]
pub struct Machine {
    pub printed: String,
    steps: usize,
}

impl Machine {
    pub fn spend(&mut self, steps: usize) -> Evaluated<()> {
        self.steps += steps;
        if self.steps > MAX_STEPS {
            Err(Stop::TooLong)
        } else {
            Ok(())
        }
    }

    pub fn call(&mut self, function: &Value, argument: Value) -> Evaluated {
        self.spend(1)?;
        match function {
            Value::Function(body) => body(self, argument),
            _ => panic!("not a function"),
        }
    }

    pub fn list(&mut self, items: impl IntoIterator<Item = Value>) -> Evaluated {
        let items: Rc<[Value]> = items.into_iter().collect();
        self.spend(items.len()).map(|()| Value::List(items))
    }

    pub fn text(&mut self, text: String) -> Evaluated {
        self.spend(text.len() / 4)
            .map(|()| Value::Text(text.into()))
    }

    pub fn show(&mut self, value: &Value) -> Evaluated<String> {
        self.spend(1)?;
        Ok(match value {
            Value::Int(number) => number.to_string(),
            Value::Float(number) if number.is_finite() && number.fract() == 0.0 => {
                format!("{number}.0")
            }
            Value::Float(number) => number.to_string(),
            Value::Bool(truth) => truth.to_string(),
            Value::Text(text) => self.spend(text.len() / 4).map(|()| text.to_string())?,
            Value::Function(_) => "<closure>".to_owned(),
            Value::List(items) => {
                let shown = items.iter().map(|item| self.show(item));
                format!("[{}]", shown.collect::<Evaluated<Vec<_>>>()?.join(" "))
            }
            Value::Tuple(parts) => {
                let shown = parts.iter().map(|part| self.show(part));
                format!("({})", shown.collect::<Evaluated<Vec<_>>>()?.join(", "))
            }
            Value::Record(fields) => {
                let shown = fields
                    .iter()
                    .map(|(label, field)| Ok(format!("{label} = {}", self.show(field)?)));
                format!("{{{}}}", shown.collect::<Evaluated<Vec<_>>>()?.join(", "))
            }
            Value::Variant(_, name, fields) => {
                fields.iter().try_fold(name.to_string(), |text, field| {
                    Ok(match field {
                        Value::Variant(_, _, inner) if !inner.is_empty() => {
                            format!("{text} ({})", self.show(field)?)
                        }
                        _ => format!("{text} {}", self.show(field)?),
                    })
                })?
            }
        })
    }

    pub fn order(&mut self, a: &Value, b: &Value) -> Evaluated<Ordering> {
        self.spend(1)?;
        let start = match (a, b) {
            (Value::Int(a), Value::Int(b)) => return Ok(a.cmp(b)),
            (Value::Bool(a), Value::Bool(b)) => return Ok(a.cmp(b)),
            (Value::Text(a), Value::Text(b)) => return Ok(a.cmp(b)),
            (Value::Variant(a, ..), Value::Variant(b, ..)) => a.cmp(b),
            _ => Ordering::Equal,
        };
        let (a, b) = (a.parts(), b.parts());
        let order = a.iter().zip(&b).try_fold(start, |order, (a, b)| {
            if order.is_eq() {
                self.order(a, b)
            } else {
                Ok(order)
            }
        });
        Ok(order?.then(a.len().cmp(&b.len())))
    }
}

impl Value {
    pub fn int(&self) -> i64 {
        let Value::Int(number) = self else {
            panic!("not an Int")
        };
        *number
    }

    pub fn float(&self) -> f64 {
        let Value::Float(number) = self else {
            panic!("not a Float")
        };
        *number
    }

    pub fn is_true(&self) -> bool {
        matches!(self, Value::Bool(true))
    }

    pub fn text(&self) -> &str {
        let Value::Text(text) = self else {
            panic!("not a String")
        };
        text
    }

    /// A list's elements, or the fields of a record or a constructor.
    pub fn parts(&self) -> Vec<Value> {
        match self {
            Value::List(parts) | Value::Tuple(parts) | Value::Variant(_, _, parts) => {
                parts.to_vec()
            }
            Value::Record(fields) => fields.iter().map(|(_, field)| field.clone()).collect(),
            _ => panic!("it has no parts"),
        }
    }

    pub fn record(labels: &[&'static str], fields: &[Value]) -> Value {
        Value::Record(labels.iter().copied().zip(fields.iter().cloned()).collect())
    }
}

/// A meaning that is supplied later, so that a function can mention itself.
pub type Later = Rc<RefCell<Option<Meaning>>>;
