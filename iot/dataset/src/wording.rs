//! Draws one sentence from a pattern, in which `(a|b)` is a choice of words and `[...]` holds a
//! name or a number.

use std::str::Chars;

use fastrand::Rng;

pub struct Wording {
    pub prompt: String,
    pub template: String,
}

impl Wording {
    pub fn draw(pattern: &str, rng: &mut Rng) -> Wording {
        let text = choose(&mut pattern.chars(), rng);
        let parts = text.split(['[', ']']).enumerate();
        let blanked = parts.map(|(at, part)| if at % 2 == 0 { part } else { "_" });
        // A capital and a full stop do not make a wording new.
        let mut prompt = text.replace(['[', ']'], "");
        if rng.u8(..3) > 0 {
            prompt[..1].make_ascii_uppercase();
            prompt.push('.');
        }
        Wording {
            prompt,
            template: blanked.collect::<String>().to_lowercase(),
        }
    }
}

/// Reads to the end of the current choice.
fn choose(pattern: &mut Chars, rng: &mut Rng) -> String {
    let (mut options, mut current) = (Vec::new(), String::new());
    while let Some(next) = pattern.next() {
        match next {
            '(' => current += &choose(pattern, rng),
            '|' => options.push(std::mem::take(&mut current)),
            ')' => break,
            _ => current.push(next),
        }
    }
    options.push(current);
    options.swap_remove(rng.u32(..options.len() as u32) as usize)
}
