//! The choices from which a property test builds its inputs.
//!
//! Every choice is a number, and a smaller number makes a simpler value. So an input of any type
//! shrinks by replaying fewer and smaller choices.

use crate::Draws;

/// How many choices are remembered for shrinking.
const MAX_CHOICES: usize = 10_000;
/// The bounds of drawn integers, each as likely as the next. Small ones meet more `when` clauses.
const MAGNITUDES: [u64; 10] = [2, 10, 10, 10, 30, 100, 100, 1000, 1000, 10_000];

pub(super) struct Drawer {
    source: Draws,
    choices: Vec<u64>,
    drawn_for_input: u32,
}

impl Drawer {
    pub fn new(source: Draws) -> Drawer {
        Drawer {
            source,
            choices: Vec::new(),
            drawn_for_input: 0,
        }
    }

    pub fn choice(&mut self, simple: i64, total: i64) -> i64 {
        let total = total.max(1) as u64;
        let choice = match &mut self.source {
            Draws::Random { seed, size } if self.drawn_for_input < *size => next(seed) % total,
            Draws::Random { seed, .. } => next(seed) % (simple.max(1) as u64).min(total),
            Draws::Replay(_) => self.replayed().min(total - 1),
        };
        self.record(choice) as i64
    }

    /// Two choices, the magnitude and the sign, so that each shrinks on its own.
    pub fn int(&mut self) -> i64 {
        let magnitude = match &mut self.source {
            Draws::Random { seed, .. } => {
                let bound = MAGNITUDES[next(seed) as usize % MAGNITUDES.len()];
                next(seed) % (bound + 1)
            }
            Draws::Replay(_) => self.replayed(),
        };
        let magnitude = self.record(magnitude) as i64;
        match self.choice(2, 2) {
            0 => magnitude,
            _ => magnitude.wrapping_neg(),
        }
    }

    pub fn start_next_input(&mut self) {
        self.drawn_for_input = 0;
    }

    pub fn into_choices(self) -> Vec<u64> {
        self.choices
    }

    fn replayed(&self) -> u64 {
        match &self.source {
            Draws::Replay(earlier) => earlier.get(self.choices.len()).copied().unwrap_or(0),
            Draws::Random { .. } => 0,
        }
    }

    fn record(&mut self, choice: u64) -> u64 {
        self.drawn_for_input = self.drawn_for_input.saturating_add(1);
        if self.choices.len() < MAX_CHOICES {
            self.choices.push(choice);
        }
        choice
    }
}

/// SplitMix64. It is spelled out so that a seed means the same in every version.
fn next(state: &mut u64) -> u64 {
    *state = state.wrapping_add(0x9E37_79B9_7F4A_7C15);
    let mixed = (*state ^ (*state >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    mixed ^ (mixed >> 31)
}
