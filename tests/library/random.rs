//! Seeded draws, by SplitMix64.

pub struct Random(pub u64);

impl Random {
    pub fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        mixed ^ (mixed >> 31)
    }

    pub fn below(&mut self, end: usize) -> usize {
        (self.bits() % end as u64) as usize
    }

    pub fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * ((self.bits() >> 11) as f64 / (1u64 << 53) as f64)
    }

    /// Any Float, with every exponent equally likely.
    pub fn float(&mut self) -> f64 {
        f64::from_bits(self.bits())
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    pub fn text(&mut self, alphabet: &str, max_length: usize) -> String {
        let alphabet: Vec<char> = alphabet.chars().collect();
        (0..self.below(max_length + 1))
            .map(|_| self.pick(&alphabet))
            .collect()
    }
}
