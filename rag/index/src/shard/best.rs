//! The highest few of many scores.

use super::Slot;

/// In no order. Scores of zero and below are left out.
pub fn best(scored: impl Iterator<Item = (Slot, f32)>, count: usize) -> Vec<Slot> {
    let mut kept: Vec<(Slot, f32)> = Vec::with_capacity(2 * count);
    let mut floor = 0.0;
    let keep_best = |kept: &mut Vec<(Slot, f32)>| {
        let (_, last, _) =
            kept.select_nth_unstable_by(count - 1, |a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
        let lowest = last.1;
        kept.truncate(count);
        lowest
    };
    scored.for_each(|(slot, score)| {
        if score > floor {
            kept.push((slot, score));
            if kept.len() == 2 * count {
                floor = keep_best(&mut kept);
            }
        }
    });
    if kept.len() > count {
        keep_best(&mut kept);
    }
    kept.into_iter().map(|(slot, _)| slot).collect()
}
