//! Reads what a model asks to have done.

use sno_config::RagScope;

/// A model that goes on past this is making up the answer.
pub const STOP: &str = "\nObservation:";

#[derive(Debug, PartialEq, Eq)]
pub enum Action<'a> {
    Search {
        scopes: Vec<RagScope>,
        query: &'a str,
    },
    Check,
    Run,
    /// All that follows the action's name.
    Patch(&'a str),
    Finish,
}

impl Action<'_> {
    /// The first action of a reply. Markdown around its name is passed over.
    pub fn read(reply: &str) -> Result<Action<'_>, String> {
        let is_mark = |c: char| c.is_whitespace() || "*`#:".contains(c);
        let starts = reply
            .match_indices("Action")
            .map(|(at, word)| (&reply[..at], &reply[at + word.len()..]));
        let mut actions = starts.filter(|(before, after)| {
            let line_so_far = before.rsplit('\n').next().unwrap_or_default();
            line_so_far.chars().all(is_mark) && after.trim_start_matches('*').starts_with(':')
        });
        let (_, rest) = actions
            .next()
            .ok_or("The reply has no line that starts with `Action:`")?;
        let rest = rest.trim_start_matches(is_mark);
        let end = rest.find(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        let (name, input) = rest.split_at(end.unwrap_or(rest.len()));
        let scopes = match name {
            "check" => return Ok(Action::Check),
            "run" => return Ok(Action::Run),
            "finish" => return Ok(Action::Finish),
            "apply_patch" => return Ok(Action::Patch(input)),
            "search_unified" => Some(RagScope::ALL.to_vec()),
            _ => name
                .strip_prefix("search_")
                .and_then(|scope| Some(vec![scope.parse().ok()?])),
        };
        let scopes = scopes.ok_or_else(|| format!("There is no action called `{name:.40}`"))?;
        let input = input.trim_start_matches(is_mark);
        let query = input
            .strip_prefix("Action Input:")
            .unwrap_or(input)
            .trim_start();
        let query = query.lines().next().ok_or("The search has no query")?;
        Ok(Action::Search { scopes, query })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_action_is_read_through_markdown() {
        assert_eq!(
            Action::read("Thought: no Action: run yet\n**Action:** `check`"),
            Ok(Action::Check)
        );
        for reply in [
            "Action: search_docs fold left\nmore",
            "Action: search_docs\nAction Input: fold left",
        ] {
            let (scopes, query) = (vec![RagScope::Docs], "fold left");
            assert_eq!(Action::read(reply), Ok(Action::Search { scopes, query }));
        }
        for reply in [
            "",
            "Action:",
            "Action: shell ls",
            "Action: search_docs",
            "Action: search_web x",
        ] {
            assert!(Action::read(reply).is_err(), "{reply}");
        }
    }
}
