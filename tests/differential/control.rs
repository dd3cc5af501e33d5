//! The forms that can give a value of any type: blocks, branches, matches and calls.

use std::rc::Rc;

use crate::generator::*;
use crate::reference::{Env, Evaluated, Machine, Stop, Value};

type Attempt = Rc<dyn Fn(&mut Machine, &Env, &Value) -> Option<Evaluated>>;
/// What a function does once it has all its arguments.
type Saturated = Rc<dyn Fn(&mut Machine, &[Value]) -> Evaluated>;

/// A pattern with a `#` for each variable, their types, and how it takes a value apart.
pub struct Shape(
    pub &'static str,
    pub Vec<Type>,
    pub fn(&Value) -> Option<Vec<Value>>,
);

/// A pattern's text and a body, with the meaning of trying it on a value.
pub struct Arm {
    pub pattern: String,
    pub body: String,
    attempt: Attempt,
}

fn uncons(list: &Value, count: usize) -> Option<Vec<Value>> {
    let mut items = list.parts();
    let rest = (items.len() >= count).then(|| items.split_off(count))?;
    items.push(Value::List(rest.into()));
    Some(items)
}

fn variant(value: &Value, wanted: u8) -> Option<Vec<Value>> {
    matches!(value, Value::Variant(index, ..) if *index == wanted).then(|| value.parts())
}

pub fn curried(arity: usize, given: Vec<Value>, finish: Saturated) -> Value {
    Value::Function(Rc::new(move |machine, argument| {
        let given = [&given[..], &[argument]].concat();
        if given.len() == arity {
            finish(machine, &given)
        } else {
            Ok(curried(arity, given, finish.clone()))
        }
    }))
}

impl Generator {
    pub fn expr(&mut self, ty: &Type, depth: usize) -> Piece {
        let named: Vec<usize> = self
            .scope
            .iter()
            .filter(|(_, found)| found == ty)
            .map(|(name, _)| *name)
            .collect();
        if (depth == 0 || self.below(6) == 0)
            && self.below(8) > 0
            && let Some(name) = self.pick(&named)
        {
            return variable(name);
        }
        let Some(depth) = depth.checked_sub(1) else {
            return self.built(ty, 0);
        };
        let made = match self.below(22) {
            0 | 1 => Some(self.conditional(ty, depth)),
            2 | 3 => Some(self.case(ty, depth)),
            4..=8 => self.call(ty, depth),
            9 | 10 => Some(self.application(ty, depth)),
            11 | 12 => Some(self.taken_out(ty, depth)),
            13 => {
                let (shown, value) = (self.any(depth), self.expr(ty, depth));
                let print = strict("print #", vec![shown], |machine, values| {
                    let line = machine.show(&values[0])? + "\n";
                    machine.printed += &line;
                    Ok(Value::Int(0))
                });
                Some(strict("(#; #)", vec![print, value], |_, values| {
                    Ok(values[1].clone())
                }))
            }
            14 => Some(self.built(ty, depth)),
            15 => Some(self.guarded_case(ty, depth)),
            16 => {
                let shape = format!("(# : {})", ty.written());
                Some(strict(&shape, vec![self.expr(ty, depth)], |_, values| {
                    Ok(values[0].clone())
                }))
            }
            19 => self.catching_or_failing(ty, depth),
            _ => None,
        };
        made.or_else(|| self.computed(ty, depth))
            .unwrap_or_else(|| self.built(ty, depth))
    }

    pub fn any(&mut self, depth: usize) -> Piece {
        let ty = self.any_type(2);
        self.expr(&ty, depth)
    }

    /// The lines of a block, to stand after `=` or `->`.
    pub fn block(&mut self, ty: &Type, depth: usize) -> Piece {
        if depth == 0 || self.below(2) == 0 {
            return self.expr(ty, depth);
        }
        let bound = self.any_type(2);
        let (head, value) = match &bound {
            Type::Function(param, result) => {
                let (names, body) = self.under(&[(**param).clone()], |this, _| {
                    this.block(result, depth - 1)
                });
                (
                    format!(" v{}", names[0]),
                    Piece {
                        text: body.text.clone(),
                        ..function_of(names, body)
                    },
                )
            }
            _ => (String::new(), self.expr(&bound, depth - 1)),
        };
        let (names, rest) = self.under(&[bound], |this, _| this.block(ty, depth));
        piece(
            format!(
                "v{}{head} ={}\n{}",
                names[0],
                indented(&value.text),
                rest.text
            ),
            move |machine, env| {
                let value = (value.meaning)(machine, env)?;
                (rest.meaning)(machine, &env.with(names[0], value))
            },
        )
    }

    pub fn lambda(&mut self, params: &[Type], result: &Type, depth: usize) -> Piece {
        let (names, body) = self.under(params, |this, _| this.block(result, depth));
        function_of(names, body)
    }

    fn conditional(&mut self, ty: &Type, depth: usize) -> Piece {
        let [test, yes, no] = [&Type::Bool, ty, ty].map(|ty| self.expr(ty, depth));
        piece(
            format!("(? {} -> {} : {})", test.text, yes.text, no.text),
            move |machine, env| {
                let taken = if (test.meaning)(machine, env)?.is_true() {
                    &yes
                } else {
                    &no
                };
                (taken.meaning)(machine, env)
            },
        )
    }

    /// Patterns that cover a type, some of them only to overlap with later ones.
    pub fn shapes(&mut self, ty: &Type) -> Vec<Shape> {
        let whole = ty.clone();
        let (mut special, general) = match ty {
            Type::List(item) => {
                let item = || (**item).clone();
                let special = vec![
                    Shape("[#]", vec![item()], |list| {
                        Some(list.parts()).filter(|items| items.len() == 1)
                    }),
                    Shape("(#:#:#)", vec![item(), item(), whole.clone()], |list| {
                        uncons(list, 2)
                    }),
                ];
                let empty = Shape("[]", vec![], |list| {
                    Some(list.parts()).filter(Vec::is_empty)
                });
                (
                    special,
                    vec![
                        empty,
                        Shape("(#:#)", vec![item(), whole], |list| uncons(list, 1)),
                    ],
                )
            }
            Type::Tree(item) => {
                let leaning = Shape(
                    "(Fork Leaf # #)",
                    vec![(**item).clone(), whole.clone()],
                    |tree| {
                        let fields = variant(tree, 1)?;
                        variant(&fields[0], 0).map(|_| fields[1..].to_vec())
                    },
                );
                let fork = Shape(
                    "(Fork # # #)",
                    vec![whole.clone(), (**item).clone(), whole],
                    |tree| variant(tree, 1),
                );
                (
                    vec![leaning],
                    vec![Shape("Leaf", vec![], |tree| variant(tree, 0)), fork],
                )
            }
            Type::Maybe(item) => {
                let just = Shape("(Just #)", vec![(**item).clone()], |maybe| {
                    variant(maybe, 0)
                });
                (
                    vec![],
                    vec![just, Shape("Nothing", vec![], |maybe| variant(maybe, 1))],
                )
            }
            Type::Record(fields) => {
                let pattern = if fields.len() == 2 {
                    "(#, #)"
                } else {
                    "{a = #, b = #, c = #}"
                };
                (
                    vec![],
                    vec![Shape(pattern, fields.to_vec(), |record| {
                        Some(record.parts())
                    })],
                )
            }
            Type::Tuple(parts) => {
                let whole = Shape(long_tuple(parts.len()), parts.to_vec(), |tuple| {
                    Some(tuple.parts())
                });
                (vec![], vec![whole])
            }
            _ => {
                let special = match ty {
                    Type::Int => vec![
                        Shape("0", vec![], |n| (n.int() == 0).then(Vec::new)),
                        Shape("(-1)", vec![], |n| (n.int() == -1).then(Vec::new)),
                    ],
                    Type::Text => vec![Shape("\"ab\"", vec![], |text| {
                        (text.text() == "ab").then(Vec::new)
                    })],
                    Type::Bool => vec![Shape("true", vec![], |truth| {
                        truth.is_true().then(Vec::new)
                    })],
                    _ => vec![],
                };
                (
                    special,
                    vec![Shape("#", vec![whole], |value| Some(vec![value.clone()]))],
                )
            }
        };
        special.retain(|_| self.below(2) == 0);
        special.extend(general);
        special
    }

    pub fn arm(
        &mut self,
        Shape(pattern, types, take_apart): Shape,
        body: impl FnOnce(&mut Self, &[usize]) -> Piece,
    ) -> Arm {
        let (names, body) = self.under(&types, body);
        Arm {
            pattern: names.iter().fold(pattern.to_owned(), |text, name| {
                text.replacen('#', &format!("v{name}"), 1)
            }),
            body: indented(&body.text),
            attempt: Rc::new(move |machine, env, value| {
                Some((body.meaning)(
                    machine,
                    &env.with_all(&names, &take_apart(value)?),
                ))
            }),
        }
    }

    fn case(&mut self, ty: &Type, depth: usize) -> Piece {
        let matched = self.any_type(2);
        let subject = self.expr(&matched, depth.min(2));
        let mut shapes = self.shapes(&matched);
        if shapes.len() > 1 && self.below(40) == 0 {
            shapes.pop();
        }
        let arms: Vec<Arm> = shapes
            .into_iter()
            .map(|shape| self.arm(shape, |this, _| this.block(ty, depth)))
            .collect();
        let lines: Vec<String> = arms
            .iter()
            .map(|arm| format!("{} ->{}", arm.pattern, arm.body))
            .collect();
        piece(
            format!("(case {} of{})", subject.text, indented(&lines.join("\n"))),
            move |machine, env| {
                let value = (subject.meaning)(machine, env)?;
                first_match(&arms, machine, env, &value)
            },
        )
    }

    /// Calls a top-level definition, with all its arguments or all but the last.
    fn call(&mut self, ty: &Type, depth: usize) -> Option<Piece> {
        let given = |one: &Definition| match one.params.split_last() {
            _ if one.result == *ty => Some(one.params.len()),
            Some((last, others)) if !others.is_empty() && last.to(&one.result) == *ty => {
                Some(others.len())
            }
            _ => None,
        };
        let fitting: Vec<_> = self
            .definitions
            .iter()
            .filter_map(|one| Some((one.clone(), given(one)?)))
            .collect();
        let (
            Definition {
                name,
                params,
                meaning,
                smaller,
                ..
            },
            count,
        ) = self.pick(&fitting)?;
        let mut args: Vec<Piece> = params[..count]
            .iter()
            .map(|param| self.expr(param, depth.min(2)))
            .collect();
        if let Some(smaller) = smaller {
            *args.first_mut()? = self.pick(&smaller)?;
        }
        let meaning = Rc::downgrade(&meaning);
        let finish = Rc::new(move |machine: &mut Machine, args: &[Value]| {
            machine.spend(20)?;
            let meaning = meaning
                .upgrade()
                .and_then(|later| later.borrow().clone())
                .expect("a finished definition");
            meaning(machine, &Env::default().with_all(&[0, 1, 2, 3], args))
        });
        Some(strict(
            &format!("({name}{})", " #".repeat(count)),
            args,
            move |machine, args| match count == params.len() {
                true => finish(machine, args),
                false => Ok(curried(params.len(), args.to_vec(), finish.clone())),
            },
        ))
    }

    fn application(&mut self, ty: &Type, depth: usize) -> Piece {
        let mut known = self.scope.iter().filter_map(|(_, found)| match found {
            Type::Function(param, result) if **result == *ty => Some((**param).clone()),
            _ => None,
        });
        let param = known.next_back().unwrap_or_else(|| self.any_type(1));
        let [function, argument] = [&param.to(ty), &param].map(|ty| self.expr(ty, depth));
        // `(f a) b` is `f a b`, whose arguments may all be evaluated before `f` starts.
        let function = strict(
            "(case # of\n  held -> held)",
            vec![function],
            |_, values| Ok(values[0].clone()),
        );
        match self.below(3) {
            0 => strict("(# #)", vec![function, argument], |machine, values| {
                machine.call(&values[0], values[1].clone())
            }),
            1 => strict("(# |> #)", vec![argument, function], |machine, values| {
                machine.call(&values[1], values[0].clone())
            }),
            _ => strict("(call # #)", vec![function, argument], |machine, values| {
                machine.call(&values[0], values[1].clone())
            }),
        }
    }

    /// Gets a value out of something that holds it.
    fn taken_out(&mut self, ty: &Type, depth: usize) -> Piece {
        let other = self.any_type(1);
        match self.below(40) {
            0 => strict(
                "(head #)",
                vec![self.expr(&ty.list(), depth)],
                |_, values| {
                    values[0]
                        .parts()
                        .first()
                        .cloned()
                        .ok_or(Stop::Failed("RuntimeError"))
                },
            ),
            1..=8 => {
                let parts = vec![
                    self.expr(ty, depth),
                    self.expr(&Type::Maybe(ty.clone().into()), depth),
                ];
                strict("(from_maybe # #)", parts, |_, values| {
                    Ok(values[1].parts().pop().unwrap_or(values[0].clone()))
                })
            }
            21..=26 => self.element(ty, depth),
            9..=20 => {
                let parts = vec![
                    self.lambda(&[ty.clone(), other.clone()], ty, depth),
                    self.expr(ty, depth),
                    self.chain(&other, depth),
                ];
                strict("(foldl # # #)", parts, |machine, values| {
                    values[2]
                        .parts()
                        .into_iter()
                        .try_fold(values[1].clone(), |total, item| {
                            let step = machine.call(&values[0], total)?;
                            machine.call(&step, item)
                        })
                })
            }
            _ => {
                let mut holders = self.scope.iter().filter_map(|(_, found)| match found {
                    Type::Record(fields) if fields.contains(ty) => Some(fields.clone()),
                    _ => None,
                });
                let fields = holders
                    .next_back()
                    .unwrap_or_else(|| [other, ty.clone()].into());
                let position = fields
                    .iter()
                    .rposition(|field| field == ty)
                    .expect("it was chosen so");
                let label = labels(fields.len())[position];
                let shape = if fields.len() == 2 && self.below(2) == 0 {
                    format!("({label} #)")
                } else {
                    format!("((#).{label})")
                };
                strict(
                    &shape,
                    vec![self.expr(&Type::Record(fields), depth)],
                    move |_, values| Ok(values[0].parts().remove(position)),
                )
            }
        }
    }
}

pub fn first_match(arms: &[Arm], machine: &mut Machine, env: &Env, value: &Value) -> Evaluated {
    let matched = arms
        .iter()
        .find_map(|arm| (arm.attempt)(machine, env, value));
    matched.unwrap_or(Err(Stop::Failed("NoMatch")))
}

fn function_of(names: Vec<usize>, body: Piece) -> Piece {
    let params: Vec<String> = names.iter().map(|name| format!("v{name}")).collect();
    piece(
        format!("(\\{} ->{})", params.join(" "), indented(&body.text)),
        move |_, env| {
            let (env, names, meaning) = (env.clone(), names.clone(), body.meaning.clone());
            Ok(curried(
                names.len(),
                Vec::new(),
                Rc::new(move |machine, args| meaning(machine, &env.with_all(&names, args))),
            ))
        },
    )
}
