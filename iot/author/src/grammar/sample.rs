//! Draws sentences from a grammar.

use fastrand::Rng;

use super::{Grammar, Node};

/// What a negated class draws from, besides ASCII.
const OTHER_CHARACTERS: [char; 3] = ['é', '°', '水'];
const ENDLESS: usize = usize::MAX / 2;

impl Grammar {
    /// A random sentence, the same for the same seed. Rules nest about `depth` deep.
    pub fn sample(&self, seed: u64, depth: usize) -> String {
        let mut sampler = Sampler {
            rules: &self.rules,
            heights: vec![ENDLESS; self.rules.len()],
            random: Rng::with_seed(seed),
            text: String::new(),
        };
        loop {
            let heights = self.rules.iter().map(|rule| sampler.height(rule));
            let heights: Vec<usize> = heights.collect();
            if heights == sampler.heights {
                break;
            }
            sampler.heights = heights;
        }
        if sampler.heights[0] < ENDLESS {
            sampler.draw(&self.rules[0], depth);
        }
        sampler.text
    }
}

struct Sampler<'a> {
    rules: &'a [Node],
    /// How deep each rule's shallowest sentence is.
    heights: Vec<usize>,
    random: Rng,
    text: String,
}

impl Sampler<'_> {
    fn height(&self, node: &Node) -> usize {
        match node {
            Node::Text(_) | Node::Class { .. } => 0,
            Node::Rule(rule) => (self.heights[*rule] + 1).min(ENDLESS),
            Node::Sequence(parts) => parts.iter().map(|p| self.height(p)).max().unwrap_or(0),
            Node::Choice(options) => options.iter().map(|o| self.height(o)).min().unwrap_or(0),
            Node::Repeat(_, counts) if *counts.start() == 0 => 0,
            Node::Repeat(part, _) => self.height(part),
        }
    }

    fn is_letter(&self, node: &Node) -> bool {
        match node {
            Node::Class { .. } => true,
            Node::Rule(rule) => self.heights[*rule] == 0 && self.is_letter(&self.rules[*rule]),
            Node::Sequence(parts) | Node::Choice(parts) => {
                matches!(&parts[..], [only] if self.is_letter(only))
            }
            Node::Text(_) | Node::Repeat(..) => false,
        }
    }

    fn draw(&mut self, node: &Node, depth: usize) {
        match node {
            Node::Text(text) => self.text.extend(text),
            Node::Class { ranges, is_negated } => {
                let fits = |c: &char| ranges.iter().any(|range| range.contains(c)) != *is_negated;
                let fitting: Vec<char> = (' '..='~').chain(OTHER_CHARACTERS).filter(fits).collect();
                let drawn = self.random.choice(fitting);
                self.text
                    .extend(drawn.or(ranges.first().map(|range| *range.start())));
            }
            Node::Rule(rule) => self.draw(&self.rules[*rule], depth.saturating_sub(1)),
            Node::Sequence(parts) => parts.iter().for_each(|part| self.draw(part, depth)),
            Node::Choice(options) => {
                let allowed = depth.max(self.height(node));
                let fitting = options
                    .iter()
                    .filter(|option| self.height(option) <= allowed);
                let fitting: Vec<&Node> = fitting.collect();
                if let Some(option) = self.random.choice(fitting) {
                    self.draw(option, depth);
                }
            }
            Node::Repeat(part, counts) => {
                let mut count = *counts.start();
                // Letters come freely, so that two names are seldom the same.
                let chance = match self.is_letter(part) {
                    true => 0.8,
                    false if self.height(part) <= depth => 0.3,
                    false => 0.0,
                };
                while count < *counts.end() && self.random.f64() < chance {
                    count += 1;
                }
                (0..count).for_each(|_| self.draw(part, depth));
            }
        }
    }
}
