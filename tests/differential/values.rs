//! The forms that give a value of one particular type.

use std::cmp::Ordering;
use std::rc::Rc;

use crate::generator::*;
use crate::reference::{Evaluated, Machine, Stop, Value};

const INTS: [i64; 16] = [
    0,
    1,
    1,
    2,
    2,
    3,
    4,
    5,
    7,
    8,
    100,
    -1,
    -9,
    4_294_967_297,
    i64::MAX,
    i64::MIN + 1,
];
const FLOATS: [f64; 6] = [0.5, 1.0, -2.25, 0.1, 3.0e10, 7.0e-5];
const TEXTS: [&str; 6] = [
    "",
    "ab",
    "b",
    "é世",
    "x y",
    "a text that is too long for a small cell",
];
const BY_ZERO: Stop = Stop::Failed("DivisionByZero");
const OVERFLOW: Stop = Stop::Failed("IntegerOverflow");

fn fitted(exact: i128) -> Evaluated<i64> {
    exact.try_into().map_err(|_| OVERFLOW)
}

impl Generator {
    pub fn form(
        &mut self,
        shape: &str,
        types: &[&Type],
        depth: usize,
        finish: impl Fn(&mut Machine, &[Value]) -> Evaluated + 'static,
    ) -> Piece {
        strict(
            shape,
            types.iter().map(|ty| self.expr(ty, depth)).collect(),
            finish,
        )
    }

    /// A literal or a constructor.
    pub fn built(&mut self, ty: &Type, depth: usize) -> Piece {
        let variant = |index, name| {
            move |_: &mut Machine, fields: &[Value]| Ok(Value::Variant(index, name, fields.into()))
        };
        match ty {
            Type::Int => {
                let number = INTS[self.below(INTS.len())];
                constant(&format!("({number})"), Value::Int(number))
            }
            Type::Float => {
                let number = FLOATS[self.below(FLOATS.len())];
                constant(&format!("({number:.6})"), Value::Float(number))
            }
            Type::Bool => {
                let truth = self.below(2) == 0;
                constant(&truth.to_string(), Value::Bool(truth))
            }
            Type::Text if self.below(6) == 0 => self.raw_string(),
            Type::Text => {
                let text = TEXTS[self.below(TEXTS.len())];
                constant(&format!("\"{text}\""), Value::Text(text.into()))
            }
            Type::List(item) => {
                let count = self.below(4);
                let shape = format!("[{}]", vec!["#"; count].join(" "));
                self.form(
                    &shape,
                    &vec![&**item; count],
                    depth.min(1),
                    |machine, items| machine.list(items.to_vec()),
                )
            }
            Type::Record(fields) => {
                let shape = if fields.len() == 2 {
                    "(#, #)"
                } else {
                    "{a = #, b = #, c = #}"
                };
                self.form(shape, &Vec::from_iter(fields.iter()), depth, |_, fields| {
                    Ok(Value::record(labels(fields.len()), fields))
                })
            }
            Type::Array(item) => self.new_array(item, depth),
            Type::Tuple(parts) => {
                let types = Vec::from_iter(parts.iter());
                self.form(long_tuple(parts.len()), &types, depth.min(1), |_, parts| {
                    Ok(Value::Tuple(parts.into()))
                })
            }
            Type::Maybe(_) if self.below(3) == 0 => {
                self.form("Nothing", &[], 0, variant(1, "Nothing"))
            }
            Type::Maybe(item) => self.form("(Just #)", &[item], depth, variant(0, "Just")),
            Type::Tree(_) if depth == 0 && self.below(3) > 0 => {
                self.form("Leaf", &[], 0, variant(0, "Leaf"))
            }
            Type::Tree(item) => {
                self.form("(Fork # # #)", &[ty, item, ty], depth, variant(1, "Fork"))
            }
            Type::Function(param, result) => self.lambda(&[(**param).clone()], result, depth),
        }
    }

    /// An operator or a library function.
    pub fn computed(&mut self, ty: &Type, depth: usize) -> Option<Piece> {
        Some(match ty {
            Type::Int => self.int(depth),
            Type::Float => self.float(depth),
            Type::Bool => self.truth(depth),
            Type::Text => self.text(depth),
            Type::List(item) => self.list(item, depth),
            Type::Array(item) => self.changed_array(item, depth),
            Type::Record(fields) => {
                let position = self.below(fields.len());
                let shape = format!("{{...#, {} = #}}", labels(fields.len())[position]);
                self.form(&shape, &[ty, &fields[position]], depth, move |_, values| {
                    let mut fields = values[0].parts();
                    fields[position] = values[1].clone();
                    Ok(Value::record(labels(fields.len()), &fields))
                })
            }
            Type::Function(param, result) if self.below(2) == 0 => {
                let middle = self.any_type(1);
                self.form(
                    "(# >> #)",
                    &[&param.to(&middle), &middle.to(result)],
                    depth,
                    |_, functions| {
                        let functions = functions.to_vec();
                        Ok(Value::Function(Rc::new(move |machine, argument| {
                            functions
                                .iter()
                                .try_fold(argument, |value, function| machine.call(function, value))
                        })))
                    },
                )
            }
            _ => return None,
        })
    }

    fn int(&mut self, depth: usize) -> Piece {
        let (int, other, ordered) = (&Type::Int, self.any_type(1), self.ordered_type());
        let (shape, operate): (_, fn(i128, i128) -> Evaluated<i128>) = match self.below(26) {
            0..=2 => ("(# + #)", |a, b| Ok(a + b)),
            3 | 4 => ("(# - #)", |a, b| Ok(a - b)),
            5 | 6 => ("(# * #)", |a, b| Ok(a * b)),
            7 => ("(# / #)", |a, b| a.checked_div(b).ok_or(BY_ZERO)),
            8 => ("(# % #)", |a, b| a.checked_rem(b).ok_or(BY_ZERO)),
            9 => ("(max # #)", |a, b| Ok(a.max(b))),
            10 => ("(# / 4 + # % 7)", |a, b| Ok(a / 4 + b % 7)),
            11 => ("(# % 2 - # / 1000)", |a, b| Ok(a % 2 - b / 1000)),
            16 | 17 => ("(wrapping_add # #)", |a, b| Ok(((a + b) as i64).into())),
            18 => ("(wrapping_sub # #)", |a, b| Ok(((a - b) as i64).into())),
            19 | 20 => ("(wrapping_mul # #)", |a, b| Ok(((a * b) as i64).into())),
            21 => ("(# % 1000 * #)", |a, b| Ok(a % 1000 * b)),
            22 => ("(clamp (-3) 5 # - #)", |a, b| Ok(a.clamp(-3, 5) - b)),
            23 => ("(max 0 # + min 0 #)", |a, b| Ok(a.max(0) + b.min(0))),
            24 => ("(# % 9 - abs #)", |a, b| {
                Ok(a % 9 - i128::from(fitted(b.abs())?))
            }),
            25 => ("(bit_and 255 # + -#)", |a, b| {
                Ok((a & 255) + i128::from(fitted(-b)?))
            }),
            12 => {
                return strict(
                    "(length #)",
                    vec![self.chain(&other, depth)],
                    |_, values| Ok(Value::Int(values[0].parts().len() as i64)),
                );
            }
            13 => {
                return self.form("(str_len #)", &[&Type::Text], depth, |_, values| {
                    Ok(Value::Int(values[0].text().chars().count() as i64))
                });
            }
            14 => {
                return self.form(
                    "(cmp # #)",
                    &[&ordered, &ordered],
                    depth,
                    |machine, values| Ok(Value::Int(machine.order(&values[0], &values[1])? as i64)),
                );
            }
            _ => {
                return strict("(sum #)", vec![self.chain(int, depth)], |_, values| {
                    let add = |sum: i64, item: &Value| sum.checked_add(item.int()).ok_or(OVERFLOW);
                    values[0].parts().iter().try_fold(0, add).map(Value::Int)
                });
            }
        };
        self.form(shape, &[int, int], depth, move |_, values| {
            let exact = operate(values[0].int().into(), values[1].int().into())?;
            fitted(exact).map(Value::Int)
        })
    }

    fn float(&mut self, depth: usize) -> Piece {
        let (shape, operate): (_, fn(f64, f64) -> Option<f64>) = match self.below(6) {
            0 => ("(# + #)", |a, b| Some(a + b)),
            1 => ("(# - #)", |a, b| Some(a - b)),
            2 => ("(# * #)", |a, b| Some(a * b)),
            3 => ("(# / #)", |a, b| (b != 0.0).then_some(a / b)),
            4 => {
                let list = self.chain(&Type::Float, depth);
                // Nothing else may say that an empty list holds Floats, and its sum is then an Int.
                return strict("((# |> sum) + 0.0)", vec![list], |_, values| {
                    let items = values[0].parts();
                    Ok(Value::Float(
                        items.iter().fold(0.0, |sum, item| sum + item.float()),
                    ))
                });
            }
            _ => {
                return self.form("(to_float #)", &[&Type::Int], depth, |_, values| {
                    Ok(Value::Float(values[0].int() as f64))
                });
            }
        };
        self.form(shape, &[&Type::Float; 2], depth, move |_, values| {
            operate(values[0].float(), values[1].float())
                .map(Value::Float)
                .ok_or(BY_ZERO)
        })
    }

    fn truth(&mut self, depth: usize) -> Piece {
        let (shape, holds): (_, fn(Ordering) -> bool) = match self.below(15) {
            0 | 1 => ("(# == #)", Ordering::is_eq),
            2 => ("(# != #)", Ordering::is_ne),
            3 => ("(# < #)", Ordering::is_lt),
            4 => ("(# >= #)", Ordering::is_ge),
            5 => {
                return self.form("(not #)", &[&Type::Bool], depth, |_, values| {
                    Ok(Value::Bool(!values[0].is_true()))
                });
            }
            6 => {
                return self.form("(# <= #)", &[&Type::Float; 2], depth, |_, values| {
                    Ok(Value::Bool(values[0].float() <= values[1].float()))
                });
            }
            7 => {
                return self.form("(# % 4 == 0)", &[&Type::Int], depth, |_, values| {
                    Ok(Value::Bool(values[0].int() % 4 == 0))
                });
            }
            11 => {
                return self.form(
                    "(str_contains # #)",
                    &[&Type::Text; 2],
                    depth,
                    |_, values| Ok(Value::Bool(values[0].text().contains(values[1].text()))),
                );
            }
            14 => return self.searched(depth),
            12 | 13 => [
                ("(cmp # # == 0)", Ordering::is_eq as fn(Ordering) -> bool),
                ("(cmp # # != 0)", Ordering::is_ne),
                ("(cmp # # < 0)", Ordering::is_lt),
                ("(cmp # # <= 0)", Ordering::is_le),
                ("(cmp # # > 0)", Ordering::is_gt),
                ("(cmp # # >= 0)", Ordering::is_ge),
            ][self.below(6)],
            choice => {
                let (symbol, settles) = if choice == 8 {
                    ("||", true)
                } else {
                    ("&&", false)
                };
                let [left, right] = [(); 2].map(|()| self.expr(&Type::Bool, depth));
                return piece(
                    format!("({} {symbol} {})", left.text, right.text),
                    move |machine, env| match (left.meaning)(machine, env)? {
                        first if first.is_true() == settles => Ok(first),
                        _ => (right.meaning)(machine, env),
                    },
                );
            }
        };
        let ty = self.ordered_type();
        self.form(shape, &[&ty, &ty], depth, move |machine, values| {
            Ok(Value::Bool(holds(machine.order(&values[0], &values[1])?)))
        })
    }

    fn text(&mut self, depth: usize) -> Piece {
        let (text, shown) = (&Type::Text, self.any_type(2));
        let joined = |machine: &mut Machine, values: &[Value]| {
            let parts = values
                .iter()
                .map(|value| machine.show(value))
                .collect::<Evaluated<String>>()?;
            machine.text(parts)
        };
        match self.below(7) {
            5 | 6 => self.formatted(depth),
            0 => self.form("(# ++ #)", &[text, text], depth, joined),
            1 => self.form("(# ++ show # ++ #)", &[text, &shown, text], depth, joined),
            2 => self.form("(show #)", &[&shown], depth, joined),
            3 => self.form("(str_slice # 1 4)", &[text], depth, |machine, values| {
                machine.text(values[0].text().chars().skip(1).take(3).collect())
            }),
            _ => self.form(
                "(str_join # #)",
                &[text, &text.list()],
                depth,
                |machine, values| {
                    let parts = values[1].parts();
                    machine
                        .text(Vec::from_iter(parts.iter().map(Value::text)).join(values[0].text()))
                },
            ),
        }
    }

    fn list(&mut self, item: &Type, depth: usize) -> Piece {
        let (list, other) = (&item.list(), self.any_type(1));
        match self.below(14) {
            0 | 1 => self.form("(# ++ #)", &[list, list], depth, |machine, values| {
                machine.list(values.iter().flat_map(Value::parts))
            }),
            2 => self.form("(reverse #)", &[list], depth, |machine, values| {
                machine.list(values[0].parts().into_iter().rev())
            }),
            3 => self.form("(take 2 #)", &[list], depth, |machine, values| {
                machine.list(values[0].parts().into_iter().take(2))
            }),
            4 => self.form("(drop 1 #)", &[list], depth, |machine, values| {
                machine.list(values[0].parts().into_iter().skip(1))
            }),
            5..=7 => self.transformed(item, depth),
            8 | 9 => self.comprehension(item, other, depth),
            10 if item.is_ordered() => self.form("(sort #)", &[list], depth, |machine, values| {
                let mut items = values[0].parts();
                for next in 1..items.len() {
                    for at in (0..next).rev() {
                        if machine.order(&items[at], &items[at + 1])?.is_gt() {
                            items.swap(at, at + 1);
                        }
                    }
                }
                machine.list(items)
            }),
            11 if *item == Type::Int => {
                self.form("[1..# % 9]", &[item], depth, |machine, values| {
                    machine.list((1..=values[0].int() % 9).map(Value::Int))
                })
            }
            _ => self.form("(# : #)", &[item, list], depth, |machine, values| {
                machine.list([values[0].clone()].into_iter().chain(values[1].parts()))
            }),
        }
    }

    fn comprehension(&mut self, item: &Type, drawn: Type, depth: usize) -> Piece {
        let source = self.expr(&drawn.list(), depth);
        let (names, [guard, element]) = self.under(&[drawn], |this, _| {
            [&Type::Bool, item].map(|ty| this.expr(ty, depth))
        });
        piece(
            format!(
                "[{} | v{} <- {}, {}]",
                element.text, names[0], source.text, guard.text
            ),
            move |machine, env| {
                let mut items = Vec::new();
                for drawn in (source.meaning)(machine, env)?.parts() {
                    let env = env.with(names[0], drawn);
                    if (guard.meaning)(machine, &env)?.is_true() {
                        items.push((element.meaning)(machine, &env)?);
                    }
                }
                machine.list(items)
            },
        )
    }
}
