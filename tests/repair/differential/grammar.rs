//! Reads the grammar of a language's programs from `grammars/`. README.md describes the notation.

use std::collections::HashMap;

use crate::files;

/// The section whose alternatives every program may use.
pub const CORE: &str = "core";

pub struct Alternative {
    pub feature: String,
    pub weight: usize,
    pub template: String,
}

pub struct Grammar {
    pub rules: HashMap<String, Vec<Alternative>>,
    /// In the order of the files, without the core.
    pub features: Vec<String>,
}

impl Grammar {
    pub fn read(language: &str) -> Grammar {
        let mut grammar = Grammar {
            rules: HashMap::new(),
            features: Vec::new(),
        };
        for (_, text) in files(&format!("repair/differential/grammars/{language}"), "txt") {
            grammar.add_file(&text);
        }
        grammar
    }

    fn add_file(&mut self, text: &str) {
        let mut feature = CORE;
        let mut lines = text.lines().peekable();
        while let Some(line) = lines.next() {
            if line.is_empty() || line.starts_with('#') {
                continue;
            }
            if let Some(title) = line.strip_prefix('[') {
                feature = title.trim_end_matches(']');
                if feature != CORE {
                    self.features.push(feature.to_owned());
                }
                continue;
            }
            let Some((head, rest)) = line.split_once(':') else {
                panic!("`{line}` is no `rule: template`");
            };
            let mut body = Vec::new();
            while let Some(line) = lines.next_if(|line| line.starts_with("  ")) {
                body.push(&line[2..]);
            }
            let templates: Vec<String> = if body.is_empty() {
                rest.trim().split(" ;; ").map(str::to_owned).collect()
            } else {
                vec![body.join("\n")]
            };
            let (rule, weight) = head.split_once('*').unwrap_or((head, "1"));
            let alternatives = self.rules.entry(rule.to_owned()).or_default();
            alternatives.extend(templates.into_iter().map(|template| Alternative {
                feature: feature.to_owned(),
                weight: weight.parse().expect("a weight is a number"),
                template,
            }));
        }
    }
}
