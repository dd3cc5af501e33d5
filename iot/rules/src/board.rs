//! The boards, and how much of the language each takes.

use sno_syntax::Code;

use crate::{Result, error};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Tier {
    /// Tier 0: under 64 KiB of flash, and no Float.
    Integers = 0,
    /// Tier 1
    Floats = 1,
    /// Tier 2: the whole language.
    Linux = 2,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Board {
    pub name: &'static str,
    pub tier: Tier,
    /// Whether its core is a Cortex-M0, which decides the board that QEMU stands in with.
    pub is_m0: bool,
    pub pins: u8,
}

const fn board(name: &'static str, tier: Tier, is_m0: bool, pins: u8) -> Board {
    Board {
        name,
        tier,
        is_m0,
        pins,
    }
}

pub const BOARDS: &[Board] = &[
    board("rp2040", Tier::Integers, true, 30),
    board("stm32f0", Tier::Integers, true, 48),
    board("stm32f1", Tier::Integers, false, 48),
    board("microbit", Tier::Integers, true, 32),
    board("esp32", Tier::Floats, false, 40),
    board("stm32", Tier::Floats, false, 48),
    board("nrf5340", Tier::Floats, false, 32),
    board("arduino", Tier::Floats, false, 22),
    board("mps2-an385", Tier::Floats, false, 8),
    board("rpi", Tier::Linux, false, 0),
    board("jetson", Tier::Linux, false, 0),
    board("beaglebone", Tier::Linux, false, 0),
    board("linux", Tier::Linux, false, 0),
];

impl Board {
    pub fn named(name: &str) -> Result<Board> {
        let found = BOARDS
            .iter()
            .find(|board| board.name.eq_ignore_ascii_case(name));
        found.copied().ok_or_else(|| {
            let names: Vec<_> = BOARDS.iter().map(|board| board.name).collect();
            error(
                Code::UnsupportedTarget,
                format!("There is no board called {name}"),
                format!("Choose one of {}.", names.join(", ")),
            )
        })
    }
}
