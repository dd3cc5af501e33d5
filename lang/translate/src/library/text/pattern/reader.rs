//! Reads a regular expression of Python's or JavaScript's.

use super::tree::{Atom, Branches, Item, Repeat};
use crate::ast::Language;

const MAX_DEPTH: usize = 40;
const INVALID: &str = "syntax that is not known";

/// What JavaScript's `\s` has beyond ASCII.
const WIDE_BLANKS: &str = r"\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff";

/// The error names what has no translation.
type Read<T> = Result<T, &'static str>;

pub(super) struct Parsed {
    pub branches: Branches,
    /// One for each group, and empty if it has none.
    pub names: Vec<String>,
    /// Those that the library's pattern needs around it.
    pub flags: String,
}

struct Reader<'t> {
    rest: &'t str,
    is_python: bool,
    flags: String,
    names: Vec<String>,
    /// The numbers of the groups that have ended.
    closed: Vec<usize>,
    depth: usize,
}

/// What an escape or a member of a set stands for.
enum Member {
    Char(char),
    /// The letter of `\d` and its like.
    Class(char),
}

pub(super) fn read(language: Language, source: &str, flags: &str) -> Read<Parsed> {
    let mut reader = Reader {
        rest: source,
        is_python: language == Language::Python,
        flags: flags.to_owned(),
        names: Vec::new(),
        closed: Vec::new(),
        depth: 0,
    };
    while let Some((letters, rest)) = leading_flags(reader.rest) {
        reader.flags += letters;
        reader.rest = rest;
    }
    let branches = reader.branches()?;
    if !reader.rest.is_empty() {
        return Err(INVALID);
    }
    let flags = "aims".chars().filter(|flag| reader.flags.contains(*flag));
    Ok(Parsed {
        branches,
        flags: flags.collect(),
        names: reader.names,
    })
}

/// The letters of a `(?i)` at the start, and what follows it.
pub(super) fn leading_flags(source: &str) -> Option<(&str, &str)> {
    let (letters, rest) = source.strip_prefix("(?")?.split_once(')')?;
    let are_flags = letters.chars().all(|c| "aimsux".contains(c));
    are_flags.then_some((letters, rest))
}

/// A character, written so that it stands for itself.
fn escaped(c: char, special: &str) -> String {
    if special.contains(c) {
        return format!("\\{c}");
    }
    c.to_string()
}

impl<'t> Reader<'t> {
    fn eat(&mut self, prefix: &str) -> bool {
        let rest = self.rest.strip_prefix(prefix);
        self.rest = rest.unwrap_or(self.rest);
        rest.is_some()
    }

    fn next(&mut self) -> Read<char> {
        sno_budget::checkpoint();
        let next = self.rest.chars().next().ok_or(INVALID)?;
        self.rest = &self.rest[next.len_utf8()..];
        Ok(next)
    }

    fn until(&mut self, end: char) -> Read<&'t str> {
        let (taken, rest) = self.rest.split_once(end).ok_or(INVALID)?;
        self.rest = rest;
        Ok(taken)
    }

    /// With the `x` flag, white space and comments mean nothing.
    fn skip_comments(&mut self) {
        while self.flags.contains('x') {
            self.rest = self.rest.trim_ascii_start();
            if !self.eat("#") {
                break;
            }
            self.rest = self.rest.split_once('\n').map_or("", |line| line.1);
        }
    }

    fn branches(&mut self) -> Read<Branches> {
        let (mut branches, mut items) = (Vec::new(), Vec::new());
        loop {
            self.skip_comments();
            if self.rest.is_empty() || self.rest.starts_with(')') {
                branches.push(items);
                return Ok(branches);
            }
            if self.eat("|") {
                branches.push(std::mem::take(&mut items));
                continue;
            }
            if self.repeat()?.is_some() {
                return Err("a possessive repeat");
            }
            let atom = self.atom()?;
            self.skip_comments();
            let repeat = self.repeat()?.unwrap_or(Repeat::ONCE);
            items.push(Item { atom, repeat });
        }
    }

    fn repeat(&mut self) -> Read<Option<Repeat>> {
        let before = self.rest;
        let (least, most) = if self.eat("*") {
            (0, None)
        } else if self.eat("+") {
            (1, None)
        } else if self.eat("?") {
            (0, Some(1))
        } else if let Some(counts) = self.counts() {
            counts
        } else {
            return Ok(None);
        };
        if most.is_some_and(|most| most < least) {
            return Err(INVALID);
        }
        Ok(Some(Repeat {
            least,
            most,
            is_lazy: self.eat("?"),
            written: before[..before.len() - self.rest.len()].to_owned(),
        }))
    }

    /// `{2,5}` and its like. Any other `{` is plain text.
    fn counts(&mut self) -> Option<(u32, Option<u32>)> {
        let inside = self.rest.strip_prefix('{')?;
        let rest = inside.trim_start_matches(|c: char| c.is_ascii_digit() || c == ',');
        let inside = &inside[..inside.len() - rest.len()];
        let rest = rest.strip_prefix('}')?;
        let count = |digits: &str| {
            digits
                .parse::<u128>()
                .ok()
                .map(|it| it.try_into().unwrap_or(u32::MAX))
        };
        let counts = match inside.split_once(',') {
            None => (count(inside)?, count(inside)),
            Some((_, most)) if most.contains(',') => return None,
            Some(("", most)) if self.is_python => (0, count(most)),
            Some((least, most)) => (count(least)?, count(most)),
        };
        self.rest = rest;
        Some(counts)
    }

    fn atom(&mut self) -> Read<Atom> {
        Ok(match self.next()? {
            '(' => self.group()?,
            '[' => Atom::Char(self.set()?),
            '\\' => self.escape()?,
            '.' if !self.is_python && !self.flags.contains('s') => Atom::Char("[^\n\r]".to_owned()),
            '$' if !self.is_python && !self.flags.contains('m') => Atom::Place(r"\Z".to_owned()),
            '{' if self.rest.starts_with(',') && !self.is_python => Atom::Char(r"\{".to_owned()),
            place @ ('^' | '$') => Atom::Place(place.to_string()),
            other => Atom::Char(other.to_string()),
        })
    }

    fn group(&mut self) -> Read<Atom> {
        let look = [("?=", false), ("?!", false), ("?<=", true), ("?<!", true)];
        if let Some((opening, is_behind)) = look.into_iter().find(|it| self.eat(it.0)) {
            return Ok(Atom::Look {
                is_behind,
                is_wanted: opening.ends_with('='),
                branches: self.inside()?,
            });
        }
        if self.eat("?P=") {
            return self.named_reference(')');
        }
        let (mut opening, mut name) = ("(".to_owned(), "");
        if self.eat("?P<") || self.eat("?<") {
            name = self.until('>')?;
            if name.is_empty() || name.contains([',', '|']) {
                return Err(INVALID);
            }
            if self.is_python {
                opening = format!("(?P<{name}>");
            }
        } else if self.eat("?") {
            let flags = self.until(':').map_err(|_| "this kind of group")?;
            if !flags.chars().all(|c| "aims-".contains(c)) {
                return Err("this kind of group");
            }
            return Ok(Atom::Group {
                opening: format!("(?{flags}:"),
                number: None,
                branches: self.inside()?,
            });
        }
        self.names.push(name.to_owned());
        let (number, branches) = (self.names.len(), self.inside()?);
        self.closed.push(number);
        Ok(Atom::Group {
            opening,
            number: Some(number),
            branches,
        })
    }

    fn inside(&mut self) -> Read<Branches> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err("groups that nest so deep");
        }
        let branches = self.branches()?;
        self.depth -= 1;
        self.next()?;
        Ok(branches)
    }

    fn named_reference(&mut self, end: char) -> Read<Atom> {
        let name = self.until(end)?;
        let position = self.names.iter().position(|it| it == name);
        self.reference(position.ok_or(INVALID)? + 1)
    }

    fn reference(&self, number: usize) -> Read<Atom> {
        if !self.closed.contains(&number) {
            return Err("a back-reference to a later group");
        }
        Ok(Atom::Reference(number))
    }

    /// A class or a place that JavaScript takes from ASCII alone.
    fn of_language(&self, written: String) -> String {
        if self.is_python {
            return written;
        }
        format!("(?a:{written})")
    }

    fn escape(&mut self) -> Read<Atom> {
        let before = self.rest;
        match self.next()? {
            edge @ ('b' | 'B') => return Ok(Atom::Place(self.of_language(format!("\\{edge}")))),
            end @ ('A' | 'Z') if self.is_python => return Ok(Atom::Place(format!("\\{end}"))),
            'k' if !self.is_python && self.eat("<") => return self.named_reference('>'),
            digit @ '1'..='9' if !self.rest.starts_with(|c: char| c.is_ascii_digit()) => {
                return self.reference(digit as usize - '0' as usize);
            }
            _ => self.rest = before,
        }
        Ok(Atom::Char(match self.escaped_member()? {
            Member::Char(c) => escaped(c, r"\.^$*+?()[]{}|"),
            Member::Class('d') if !self.is_python => "[0-9]".to_owned(),
            Member::Class(blank @ ('s' | 'S')) => format!("\\{blank}"),
            Member::Class(letter) => self.of_language(format!("\\{letter}")),
        }))
    }

    fn escaped_member(&mut self) -> Read<Member> {
        Ok(Member::Char(match self.next()? {
            letter if "dDwWsS".contains(letter) => return Ok(Member::Class(letter)),
            'n' => '\n',
            'r' => '\r',
            't' => '\t',
            'v' => '\u{b}',
            'f' => '\u{c}',
            'b' => '\u{8}',
            '0' if !self.rest.starts_with(|c: char| c.is_ascii_digit()) => '\0',
            'x' => self.code(2)?,
            'u' => self.code(4)?,
            'U' if self.is_python => self.code(8)?,
            'p' | 'P' => return Err(r"a `\p{...}` class"),
            other if other.is_ascii_alphanumeric() => return Err("this escape"),
            other => other,
        }))
    }

    fn code(&mut self, length: usize) -> Read<char> {
        let (digits, rest) = self.rest.split_at_checked(length).ok_or("this escape")?;
        self.rest = rest;
        let code = u32::from_str_radix(digits, 16).ok();
        code.and_then(char::from_u32).ok_or("this escape")
    }

    fn member(&mut self) -> Read<Member> {
        match self.next()? {
            '\\' => self.escaped_member(),
            other => Ok(Member::Char(other)),
        }
    }

    fn set(&mut self) -> Read<String> {
        const SPECIAL: &str = r"\[]^-";
        let negation = if self.eat("^") { "^" } else { "" };
        if !self.is_python && self.eat("]") {
            let everything = if negation.is_empty() { "^" } else { "" };
            return Ok(format!(r"[{everything}\s\S]"));
        }
        let (mut members, mut classes) = (String::new(), String::new());
        while members.is_empty() || !self.eat("]") {
            let first = match self.member()? {
                Member::Class('d') if !self.is_python => {
                    members += "0-9";
                    continue;
                }
                Member::Class(letter) => {
                    members.extend(['\\', letter]);
                    classes.push(letter);
                    continue;
                }
                Member::Char(first) => first,
            };
            members += &escaped(first, SPECIAL);
            if self.rest.starts_with("-]") || !self.eat("-") {
                continue;
            }
            match self.member()? {
                Member::Char(last) if first <= last => {
                    members += &format!("-{}", escaped(last, SPECIAL));
                }
                _ => return Err("this range"),
            }
        }
        if self.is_python || !classes.contains(['w', 'W', 'D']) {
            return Ok(format!("[{negation}{members}]"));
        }
        if classes.contains('S') || self.flags.contains('i') && !members.is_ascii() {
            return Err("this set");
        }
        if classes.contains('s') {
            members += WIDE_BLANKS;
        }
        Ok(format!("(?a:[{negation}{members}])"))
    }
}
