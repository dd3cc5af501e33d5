//! Gives variables their locals. A value that is used at once stays on the stack, and variables
//! whose stretches of code do not overlap share a local.

use super::Item;
use crate::mir::{Frame, Var};
use sno_ir::{Instr, Type};

fn local_of(item: &mut Item) -> Option<&mut u32> {
    match item {
        Item::Instr(Instr::Get(local) | Instr::Set(local) | Instr::Tee(local)) => Some(local),
        _ => None,
    }
}

/// Renumbers the locals in `items`, and gives the types of the parameters and of the others.
/// Only `params` and `carried` keep their values round the function's loop; all other control
/// goes forward, so a variable is dead after its last mention.
pub fn assign(
    items: &mut Vec<Item>,
    frame: &Frame,
    params: &[Var],
    carried: &[Var],
) -> (Vec<Type>, Vec<Type>) {
    let mut mentions = vec![0_u32; frame.vars.len()];
    items
        .iter_mut()
        .filter_map(local_of)
        .for_each(|var| mentions[*var as usize] += 1);
    let mut assigned: Vec<Option<u32>> = vec![None; frame.vars.len()];
    let mut types = Vec::new();
    for var in params.iter().chain(carried) {
        if let Some(ty) = frame.vars[var.index()].value_type() {
            assigned[var.index()] = Some(types.len() as u32);
            mentions[var.index()] = u32::MAX;
            types.push(ty);
        }
    }
    let param_count = types.len() - carried.len();

    keep_on_stack(items, &mut mentions);
    let mut free: [Vec<u32>; 3] = Default::default();
    for local in items.iter_mut().filter_map(local_of) {
        let var = *local as usize;
        let ty = frame.vars[var]
            .value_type()
            .expect("a unit is never in a local");
        *local = *assigned[var].get_or_insert_with(|| {
            free[ty as usize].pop().unwrap_or_else(|| {
                types.push(ty);
                types.len() as u32 - 1
            })
        });
        mentions[var] -= 1;
        if mentions[var] == 0 {
            free[ty as usize].push(*local);
        }
    }
    let locals = types.split_off(param_count);
    (types, locals)
}

fn keep_on_stack(items: &mut Vec<Item>, mentions: &mut [u32]) {
    let mut kept = 0_usize;
    for index in 0..items.len() {
        let item = items[index];
        match (kept.checked_sub(1).map(|last| items[last]), item) {
            (Some(Item::Instr(Instr::Set(set))), Item::Instr(Instr::Get(var))) if set == var => {
                mentions[var as usize] -= 1;
                if mentions[var as usize] == 1 {
                    kept -= 1;
                } else {
                    items[kept - 1] = Item::Instr(Instr::Tee(var));
                }
            }
            _ => {
                items[kept] = item;
                kept += 1;
            }
        }
    }
    items.truncate(kept);
}
