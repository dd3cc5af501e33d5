//! Telling a misspelling from another word that happens to be near, as `now` is to `not`.

const LONGEST: usize = 64;
/// Few other words lie within a letter or two of one this long.
const DISTINCTIVE_LETTERS: usize = 7;
const KEYBOARD: [&str; 3] = ["qwertyuiop", "asdfghjkl", "zxcvbnm"];

/// A name that the writer may have meant.
pub struct Nearest<'n> {
    pub name: &'n str,
    /// It is a slip of the fingers away, and nothing else is as close.
    pub is_plain: bool,
}

pub fn nearest<'n>(
    written: &str,
    candidates: impl Iterator<Item = &'n str>,
) -> Option<Nearest<'n>> {
    let (folded, allowed) = (fold(written), (written.chars().count() / 3).clamp(1, 3));
    let similar = candidates.filter(|name| is_comparable(written, name));
    let similar = similar.inspect(|_| sno_budget::checkpoint());
    let letters = Letters::of(&folded);
    let similar = similar.filter(|name| letters.fewest_edits_to(name) <= allowed);
    let scored = similar.map(|name| (strsim::osa_distance(&folded, &fold(name)), name));
    let mut near: Vec<_> = scored
        .filter(|(distance, _)| *distance <= allowed && *distance < folded.len())
        .collect();
    near.sort_unstable();
    near.dedup();
    let &(distance, name) = near.first()?;
    let is_alone = near.get(1).is_none_or(|(next, _)| *next > distance);
    Some(Nearest {
        name,
        is_plain: is_alone && (distance == 0 || is_slip(written, name)),
    })
}

/// How often each ASCII character is in a folded name.
///
/// A large project offers thousands of names at each keystroke. Counting letters rules out nearly
/// all of them, at a fraction of the cost of their edit distance.
struct Letters {
    counts: [u8; 128],
    total: usize,
}

impl Letters {
    fn of(folded: &str) -> Letters {
        let (mut counts, mut total) = ([0_u8; 128], 0);
        for byte in folded.bytes().filter(u8::is_ascii).take(u8::MAX.into()) {
            counts[usize::from(byte)] += 1;
            total += 1;
        }
        Letters { counts, total }
    }

    /// Never more than the edit distance to the folded `name`.
    fn fewest_edits_to(&self, name: &str) -> usize {
        if !name.is_ascii() {
            return 0;
        }
        let (mut unmatched, mut missing, mut extra) = (self.counts, self.total, 0);
        for byte in name.bytes().filter(|byte| *byte != b'_') {
            let count = &mut unmatched[usize::from(byte.to_ascii_lowercase())];
            if *count == 0 {
                extra += 1;
            } else {
                *count -= 1;
                missing -= 1;
            }
        }
        missing.max(extra)
    }
}

/// The library has so many names that most short words are near one. So only a name that `written`
/// misspells is worth suggesting.
pub(super) fn may_misspell(written: &str, name: &str) -> bool {
    if !is_comparable(written, name) {
        return false;
    }
    if fold(written) == fold(name) || is_slip(written, name) {
        return true;
    }
    let mut parts = written.split('_').zip(name.split('_'));
    parts
        .find(|(ours, theirs)| ours != theirs)
        .is_some_and(|(ours, theirs)| {
            let is_long = ours.len().min(theirs.len()) >= DISTINCTIVE_LETTERS;
            let is_plural = theirs.strip_suffix('s') == Some(ours) && name.len() > 5;
            is_plural || is_long && ours.chars().next() == theirs.chars().next()
        })
}

/// The same for `parse_int`, `parseInt` and `ParseInt`.
pub(super) fn fold(name: &str) -> String {
    name.replace('_', "").to_lowercase()
}

fn is_comparable(written: &str, name: &str) -> bool {
    written.len() <= LONGEST && name != written && name.len().abs_diff(written.len()) <= 3
}

/// Whether one slip of the fingers turns `meant` into `written`. Short names, names that differ in
/// a digit, and `item` beside `items` are near on purpose. So are those with another first letter
/// or one more at either end, as `eprint`, `rfind` and `sinh` have.
fn is_slip(written: &str, meant: &str) -> bool {
    let letters = |name: &str| name.to_lowercase().chars().collect::<Vec<char>>();
    let (written, meant) = (letters(written), letters(meant));
    let at = written
        .iter()
        .zip(&meant)
        .take_while(|(a, b)| a == b)
        .count();
    let before = meant[..at].last().copied().filter(|&c| c != '_');
    let word = meant[..at].iter().rev().take_while(|&&c| c != '_').count()
        + meant[at..].iter().take_while(|&&c| c != '_').count();
    let is_long = meant.len() >= 5;
    let is_distinctive = word >= DISTINCTIVE_LETTERS;
    match (&written[at..], &meant[at..]) {
        ([typed, ..], _) | (_, [typed, ..]) if typed.is_numeric() => false,
        ([a, b, rest @ ..], [c, d, wanted @ ..]) if (a, b) == (d, c) && rest == wanted => {
            meant.len() >= 3
        }
        _ if before.is_none() => false,
        ([], ['s']) => false,
        (rest, [_dropped, wanted @ ..]) if rest == wanted => is_long,
        ([added, rest @ ..], wanted) if rest == wanted => {
            if before == Some(*added) {
                return meant.len() >= 3;
            }
            let Some(&after) = wanted.first().filter(|&&c| c != '_') else {
                return false;
            };
            let is_beside = |key| are_neighbours(*added, key);
            is_distinctive || is_long && (is_beside(after) || before.is_some_and(is_beside))
        }
        ([typed, rest @ ..], [key, wanted @ ..]) if rest == wanted => {
            is_distinctive || is_long && are_neighbours(*typed, *key)
        }
        _ => false,
    }
}

fn are_neighbours(one: char, other: char) -> bool {
    // Each row starts half a key further right.
    let place = |key: char| {
        let mut rows = KEYBOARD.iter().enumerate();
        rows.find_map(|(row, keys)| Some((row, 2 * keys.find(key)? + row)))
    };
    let Some((one, other)) = place(one).zip(place(other)) else {
        return false;
    };
    one.0.abs_diff(other.0) <= 1 && one.1.abs_diff(other.1) <= 2
}
