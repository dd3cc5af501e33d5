//! Arrays. Variables are used again and again, so an update often meets an array that is still held.

use crate::generator::*;
use crate::reference::{Evaluated, Machine, Stop, Value};

/// An array is shown and ordered as a constructor of one list would be.
fn array(machine: &mut Machine, items: Vec<Value>) -> Evaluated {
    Ok(Value::Variant(0, "Array", [machine.list(items)?].into()))
}

fn items(array: &Value) -> Vec<Value> {
    array.parts()[0].parts()
}

/// An index is written as the lowest bit of any Int.
fn index(number: &Value, items: &[Value]) -> Evaluated<usize> {
    let index = usize::from(number.int() & 1 == 1);
    if index < items.len() {
        Ok(index)
    } else {
        Err(Stop::Failed("RuntimeError"))
    }
}

impl Generator {
    pub fn new_array(&mut self, item: &Type, depth: usize) -> Piece {
        if self.below(2) == 0 {
            return self.form("(array_new 3 #)", &[item], depth, |machine, values| {
                array(machine, vec![values[0].clone(); 3])
            });
        }
        let shape = "(array_from_list [# #])";
        self.form(shape, &[item; 2], depth.min(1), |machine, values| {
            array(machine, values.to_vec())
        })
    }

    pub fn element(&mut self, item: &Type, depth: usize) -> Piece {
        let types = [&Type::Int, &item.array()];
        self.form("(array_get (bit_and 1 #) #)", &types, depth, |_, values| {
            let items = items(&values[1]);
            Ok(items[index(&values[0], &items)?].clone())
        })
    }

    pub fn changed_array(&mut self, item: &Type, depth: usize) -> Piece {
        let (int, whole) = (&Type::Int, &item.array());
        match self.below(9) {
            0..=2 => {
                let shape = "(array_set (bit_and 1 #) # #)";
                self.form(shape, &[int, item, whole], depth, |machine, values| {
                    let mut items = items(&values[2]);
                    let at = index(&values[0], &items)?;
                    items[at] = values[1].clone();
                    array(machine, items)
                })
            }
            3 | 4 => {
                let shape = "(# |> array_update (bit_and 1 #) #)";
                let types = [whole, int, &item.to(item)];
                self.form(shape, &types, depth, |machine, values| {
                    let mut items = items(&values[0]);
                    let at = index(&values[1], &items)?;
                    items[at] = machine.call(&values[2], items[at].clone())?;
                    array(machine, items)
                })
            }
            5 => self.form(
                "(array_push # #)",
                &[item, whole],
                depth,
                |machine, values| {
                    array(
                        machine,
                        [items(&values[1]), vec![values[0].clone()]].concat(),
                    )
                },
            ),
            6 => self.form(
                "(array_append # #)",
                &[whole; 2],
                depth,
                |machine, values| array(machine, values.iter().flat_map(items).collect()),
            ),
            7 => {
                let shape = "(array_swap 0 (bit_and 1 #) #)";
                self.form(shape, &[int, whole], depth, |machine, values| {
                    let mut items = items(&values[1]);
                    let at = index(&values[0], &items)?;
                    items.swap(0, at);
                    array(machine, items)
                })
            }
            _ => {
                let shape =
                    "((\\held -> snd (from_maybe (array_get 0 held, held) (array_pop held))) #)";
                self.form(shape, &[whole], depth, |machine, values| {
                    let mut items = items(&values[0]);
                    index(&Value::Int(0), &items)?;
                    items.pop();
                    array(machine, items)
                })
            }
        }
    }
}
