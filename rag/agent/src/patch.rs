//! Applies a model's patch to a text: SEARCH and REPLACE blocks, or a unified diff. Lines are found
//! by what they say, since models miscount them.

use std::path::Path;

#[derive(Default)]
struct Change<'a> {
    old: Vec<&'a str>,
    new: Vec<&'a str>,
}

/// All of the patch, or the reason why none of it. `file` is the only path that it may name.
pub fn apply(patch: &str, file: &Path, text: &str) -> Result<String, String> {
    let changes = match patch.lines().any(|line| line.starts_with("<<<<<")) {
        true => blocks(patch, file)?,
        false => hunks(patch, file)?,
    };
    if changes.is_empty() {
        return Err("it has no SEARCH and REPLACE block".to_owned());
    }
    let mut lines: Vec<&str> = text.lines().collect();
    for Change { old, new } in changes {
        let at = find(&lines, &old)?;
        lines.splice(at..at + old.len(), new);
    }
    if lines
        .iter()
        .map(|line| line.trim_end())
        .eq(text.lines().map(str::trim_end))
    {
        return Err("it changes nothing".to_owned());
    }
    let ending = if text.contains("\r\n") { "\r\n" } else { "\n" };
    Ok(lines.join(ending) + ending)
}

fn find(lines: &[&str], old: &[&str]) -> Result<usize, String> {
    let Some(first) = old.first() else {
        return Ok(lines.len());
    };
    let is_old = |run: &[&str]| {
        run.iter()
            .zip(old)
            .all(|(a, b)| a.trim_end() == b.trim_end())
    };
    let mut places = lines
        .windows(old.len())
        .enumerate()
        .filter(|(_, run)| is_old(run));
    match (places.next(), places.next()) {
        (Some((at, _)), None) => Ok(at),
        (None, _) => Err(format!(
            "the file does not have the lines that start with `{first:.80}`"
        )),
        _ => Err(format!(
            "the file has `{first:.80}` more than once, so quote more lines"
        )),
    }
}

fn blocks<'a>(patch: &'a str, file: &Path) -> Result<Vec<Change<'a>>, String> {
    let (mut changes, mut lines) = (Vec::new(), patch.lines());
    while let Some(line) = lines.next() {
        if !line.starts_with("<<<<<") {
            only_names(line, file)?;
            continue;
        }
        let mut until = |mark: &str| {
            let length = lines.clone().position(|line| line.starts_with(mark));
            let length = length.ok_or(format!("a block lacks its `{mark}` line"))?;
            let taken: Vec<&str> = lines.by_ref().take(length).collect();
            lines.next();
            Ok::<_, String>(taken)
        };
        let (old, new) = (until("=======")?, until(">>>>>>>")?);
        changes.push(Change { old, new });
    }
    Ok(changes)
}

fn hunks<'a>(patch: &'a str, file: &Path) -> Result<Vec<Change<'a>>, String> {
    let (mut changes, mut is_in_hunk) = (Vec::<Change>::new(), false);
    let mut lines = patch.trim_end().lines().peekable();
    while let Some(line) = lines.next() {
        // A removed comment starts with three dashes too.
        let is_header =
            line.starts_with("--- ") && lines.peek().is_some_and(|next| next.starts_with("+++ "));
        is_in_hunk &= !is_header && (line.is_empty() || line.starts_with([' ', '-', '+', '\\']));
        match changes.last_mut().filter(|_| is_in_hunk) {
            Some(change) => {
                let (sign, text) = line.split_at_checked(1).unwrap_or((" ", ""));
                change.old.extend(matches!(sign, " " | "-").then_some(text));
                change.new.extend(matches!(sign, " " | "+").then_some(text));
            }
            None if line.starts_with("@@") => {
                changes.push(Change::default());
                is_in_hunk = true;
            }
            None => only_names(line, file)?,
        }
    }
    Ok(changes)
}

/// Refuses a header, or a path alone on its line, that names another file.
fn only_names(line: &str, file: &Path) -> Result<(), String> {
    let line = line.trim().trim_matches(['`', ':', ' ']);
    let header = ["--- ", "+++ "]
        .iter()
        .find_map(|mark| line.strip_prefix(mark));
    let header = header.or(line
        .strip_prefix("*** ")
        .and_then(|rest| Some(rest.split_once(": ")?.1)));
    let is_path = !line.contains(' ') && line.trim_end_matches('.').contains(['.', '/']);
    let Some(named) = header.or(is_path.then_some(line)) else {
        return Ok(());
    };
    let named = named
        .split('\t')
        .next()
        .unwrap_or_default()
        .trim_matches('"');
    let prefixes = ["", "./", "a/", "b/"].iter();
    match prefixes
        .filter_map(|prefix| named.strip_prefix(prefix))
        .any(|path| !path.is_empty() && file.ends_with(path))
    {
        true => Ok(()),
        false => Err(format!(
            "it names {named:.200}, and only {} may be patched",
            file.display()
        )),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str = "-- note\r\na = 1 \r\n\r\nb = 2\r\nb = 2\r\n";

    fn patched(patch: &str) -> Result<String, String> {
        apply(patch, Path::new("src/x.sno"), TEXT)
    }

    #[test]
    fn each_form_gives_the_same_text_with_the_files_own_line_ends() {
        for patch in [
            " x.sno\n```\n<<<<<<< SEARCH\n-- note\na = 1\n=======\na = 5\n>>>>>>> REPLACE\n```",
            "\n```diff\n--- a/src/x.sno\n+++ b/src/x.sno\n@@ -9,2 +9 @@\n--- note\n-a = 1\n+a = 5\n\n b = 2\n```",
            "\n*** Begin Patch\n*** Update File: ./src/x.sno\n@@\n--- note\n-a = 1\n+a = 5\n*** End Patch",
        ] {
            assert_eq!(
                patched(patch).unwrap(),
                "a = 5\r\n\r\nb = 2\r\nb = 2\r\n",
                "{patch}"
            );
        }
        let added = patched("\n<<<<<<< SEARCH\n=======\nc = 3\n>>>>>>> REPLACE");
        assert_eq!(added.unwrap(), format!("{TEXT}c = 3\r\n"));
    }

    #[test]
    fn a_patch_that_does_not_fit_is_refused_whole() {
        for (patch, why) in [
            ("\n@@\n-a = 1\n+a = 5\n@@\n-b = 2\n+b = 3", "more than once"),
            ("\n@@\n-c = 1\n+c = 5", "does not have"),
            ("\n@@\n a = 1", "changes nothing"),
            (
                "\n<<<<<<< SEARCH\na = 1\n=======\na =",
                "lacks its `>>>>>>>`",
            ),
            ("\na = 5", "no SEARCH"),
            (
                " ../x.sno\n<<<<<<< SEARCH\na = 1\n=======\n>>>>>>> REPLACE",
                "only src/x.sno",
            ),
            (
                "\n@@\n-a = 1\n--- y.sno\n+++ y.sno\n@@\n+c = 1",
                "only src/x.sno",
            ),
            ("\n*** Add File: notes\n@@\n+c = 1", "only src/x.sno"),
        ] {
            let error = patched(patch).unwrap_err();
            assert!(error.contains(why), "{patch}: {error}");
        }
    }
}
