//! Reads a pattern only to find its first fault.
//!
//! It follows `regex/parser.sno` of the library step by step, and a test holds the two together.

use rustc_hash::FxHashSet;

const SIZE_LIMIT: u64 = 50_000;
const DEPTH_LIMIT: usize = 100;
/// Counts and sizes stop here, far above the limit, so that no product overflows.
const CAP: u64 = 1_000_000;

#[derive(Clone, Copy)]
pub(super) enum Fault {
    UnopenedGroup,
    UnclosedGroup,
    UnknownGroup,
    AtomicGroup,
    LookAround,
    BackReference,
    BadName,
    RepeatedName,
    NothingToRepeat,
    RepeatedRepeat,
    SwappedCounts,
    UnclosedSet,
    NamedClass,
    BadRange,
    LoneBackslash,
    UnknownEscape,
    BadCode,
    TooDeep,
    TooLarge,
}

impl Fault {
    /// The cause and the remedy.
    pub fn words(self) -> (&'static str, &'static str) {
        match self {
            Fault::UnopenedGroup => ("this `)` closes no group", r"Write `\)` for a parenthesis."),
            Fault::UnclosedGroup => (
                "this `(` is never closed",
                r"Add `)`, or write `\(` for a parenthesis.",
            ),
            Fault::UnknownGroup => (
                "this `(?` starts no known group",
                "Write `(?:...)`, `(?P<name>...)` or `(?i:...)`, and put flags such as `(?i)` first.",
            ),
            Fault::AtomicGroup => ("atomic groups are not supported", "Write `(?:...)`."),
            Fault::LookAround => (
                "look-around is not supported, since matching takes linear time",
                "Match that text too, and capture the part that you want.",
            ),
            Fault::BackReference => (
                "back-references are not supported, since matching takes linear time",
                "Capture both parts, and compare them.",
            ),
            Fault::BadName => (
                "this is no name for a group",
                "Use letters, digits and `_`, with no digit first, and end it with `>`.",
            ),
            Fault::RepeatedName => ("an earlier group has this name", "Choose another."),
            Fault::NothingToRepeat => (
                "there is nothing to repeat",
                r"Put `\` before the sign to match it.",
            ),
            Fault::RepeatedRepeat => (
                "a repeat cannot follow a repeat, and none is possessive",
                "Drop one, or put the first in `(?:...)`.",
            ),
            Fault::SwappedCounts => ("the least count is above the greatest", "Swap them."),
            Fault::UnclosedSet => (
                "this `[` is never closed",
                r"Add `]`, or write `\[` for a bracket.",
            ),
            Fault::NamedClass => (
                "classes such as `[:alpha:]` are not supported",
                r"Use `\w`, `\d`, `\s` or a range.",
            ),
            Fault::BadRange => (
                "a range must go from one character up to another",
                r"Write `\-` for a hyphen.",
            ),
            Fault::LoneBackslash => (r"it ends in a lone `\`", r"Write `\\` for a backslash."),
            Fault::UnknownEscape => (
                "this escape is not known",
                r"The classes are `\d`, `\w` and `\s`, and `\\` is a backslash.",
            ),
            Fault::BadCode => (
                "this is not the code of a character",
                r"Write it as `\xe9`, `\u00e9` or `\U000000e9`.",
            ),
            Fault::TooDeep => ("groups nest more than 100 deep", "Use fewer."),
            Fault::TooLarge => (
                "it has more than 50000 parts once its repeats are written out",
                "Use smaller counts, or several patterns.",
            ),
        }
    }

    fn at<T>(self, offset: usize) -> Read<T> {
        Err(Refusal {
            fault: self,
            offset,
        })
    }
}

pub(super) struct Refusal {
    pub fault: Fault,
    /// In bytes.
    pub offset: usize,
}

type Read<T> = Result<T, Refusal>;

/// What the limit on size needs to know of a part of a pattern.
#[derive(Clone, Copy, Default)]
struct Size {
    parts: u64,
    takes_a_character: bool,
    /// How deeply those repeats nest whose body can match the empty text.
    idle_depth: u64,
}

impl Size {
    fn of_set(ranges: u64) -> Size {
        Size {
            parts: 1 + ranges / 4,
            takes_a_character: true,
            idle_depth: 0,
        }
    }

    fn followed_by(self, next: Size) -> Size {
        Size {
            parts: CAP.min(self.parts + next.parts),
            takes_a_character: self.takes_a_character || next.takes_a_character,
            idle_depth: self.idle_depth.max(next.idle_depth),
        }
    }

    fn or(self, other: Size) -> Size {
        Size {
            parts: CAP.min(self.parts + other.parts + 1),
            takes_a_character: self.takes_a_character && other.takes_a_character,
            idle_depth: self.idle_depth.max(other.idle_depth),
        }
    }

    fn repeated(self, low: u64, high: Option<u64>) -> Size {
        let idle = u64::from(!self.takes_a_character);
        let copies = high.unwrap_or(low + idle);
        Size {
            parts: CAP.min((self.parts + 1) * copies.max(1)),
            takes_a_character: self.takes_a_character && low > 0,
            idle_depth: self.idle_depth + idle,
        }
    }
}

/// The latest item of a sequence, to which a repeat would apply.
#[derive(Clone, Copy)]
enum Item {
    Start,
    Atom(Size),
    Assertion,
    Repeat(Size),
}

impl Item {
    fn size(self) -> Size {
        match self {
            Item::Start => Size::default(),
            Item::Atom(size) | Item::Repeat(size) => Size {
                parts: size.parts.max(1),
                ..size
            },
            Item::Assertion => Size {
                parts: 1,
                ..Size::default()
            },
        }
    }
}

enum Member {
    Code(u32),
    Category,
}

pub(super) fn check(pattern: &str) -> Read<()> {
    let mut reader = Reader {
        pattern,
        offset: 0,
        names: FxHashSet::default(),
    };
    let is_verbose = reader.leading_flags();
    let size = reader.choice(is_verbose, 0)?;
    if !reader.rest().is_empty() {
        return Fault::UnopenedGroup.at(reader.offset);
    }
    if size.parts * (size.idle_depth + 1) > SIZE_LIMIT {
        return Fault::TooLarge.at(0);
    }
    Ok(())
}

fn is_in_name(c: char) -> bool {
    !c.is_ascii() || c.is_ascii_alphanumeric() || c == '_'
}

struct Reader<'p> {
    pattern: &'p str,
    offset: usize,
    names: FxHashSet<&'p str>,
}

impl<'p> Reader<'p> {
    fn rest(&self) -> &'p str {
        &self.pattern[self.offset..]
    }

    fn eat(&mut self, text: &str) -> bool {
        let is_next = self.rest().starts_with(text);
        if is_next {
            self.offset += text.len();
        }
        is_next
    }

    fn eat_any(&mut self, texts: &[&str]) -> bool {
        texts.iter().any(|text| self.eat(text))
    }

    fn take(&mut self) -> Option<char> {
        let c = self.rest().chars().next()?;
        self.offset += c.len_utf8();
        Some(c)
    }

    fn take_while(&mut self, passes: impl Fn(char) -> bool) -> &'p str {
        let rest = self.rest();
        let end = rest.find(|c| !passes(c)).unwrap_or(rest.len());
        self.offset += end;
        &rest[..end]
    }

    fn digit(&mut self, radix: u32) -> Option<u32> {
        let digit = self.rest().chars().next()?.to_digit(radix)?;
        self.offset += 1;
        Some(digit)
    }

    fn flags(&mut self) -> &'p str {
        self.take_while(|c| "imsxau".contains(c))
    }

    /// Tells whether they make the pattern verbose, since no other flag changes how it is read.
    fn leading_flags(&mut self) -> bool {
        let mut is_verbose = false;
        loop {
            let start = self.offset;
            let flags = if self.eat("(?") { self.flags() } else { "" };
            if flags.is_empty() || !self.eat(")") {
                self.offset = start;
                return is_verbose;
            }
            is_verbose |= flags.contains('x');
        }
    }

    fn choice(&mut self, is_verbose: bool, depth: usize) -> Read<Size> {
        let mut size = self.sequence(is_verbose, depth)?;
        while self.eat("|") {
            size = size.or(self.sequence(is_verbose, depth)?);
        }
        Ok(size)
    }

    fn sequence(&mut self, is_verbose: bool, depth: usize) -> Read<Size> {
        let mut earlier = Size::default();
        let mut latest = Item::Start;
        while !self.rest().is_empty() && !self.rest().starts_with(['|', ')']) {
            sno_budget::checkpoint();
            let start = self.offset;
            if self.skip_comment(is_verbose)? {
                continue;
            }
            let Some((low, high)) = self.counts() else {
                earlier = earlier.followed_by(latest.size());
                latest = self.atom(is_verbose, depth)?;
                continue;
            };
            self.eat("?");
            latest = match latest {
                Item::Repeat(_) => return Fault::RepeatedRepeat.at(start),
                Item::Start | Item::Assertion => return Fault::NothingToRepeat.at(start),
                Item::Atom(_) if high.is_some_and(|high| low > high) => {
                    return Fault::SwappedCounts.at(start);
                }
                Item::Atom(body) => Item::Repeat(body.repeated(low, high)),
            };
        }
        Ok(earlier.followed_by(latest.size()))
    }

    /// Passes over one comment or blank, if that comes next.
    fn skip_comment(&mut self, is_verbose: bool) -> Read<bool> {
        let start = self.offset;
        if is_verbose && self.eat("#") {
            self.take_while(|c| c != '\n');
        } else if self.eat("(?#") {
            self.take_while(|c| c != ')');
            self.close_group(start)?;
        } else if is_verbose {
            self.take_while(|c| matches!(c, ' ' | '\t'..='\r'));
        }
        Ok(self.offset > start)
    }

    fn counts(&mut self) -> Option<(u64, Option<u64>)> {
        let start = self.offset;
        match self.take()? {
            '*' => return Some((0, None)),
            '+' => return Some((1, None)),
            '?' => return Some((0, Some(1))),
            '{' => {
                let low = self.count();
                let high = if self.eat(",") { self.count() } else { low };
                if self.offset > start + 1 && self.eat("}") {
                    return Some((low.unwrap_or(0), high));
                }
            }
            _ => {}
        }
        self.offset = start;
        None
    }

    fn count(&mut self) -> Option<u64> {
        let mut count = None;
        while let Some(digit) = self.digit(10) {
            count = Some(CAP.min(count.unwrap_or(0) * 10 + u64::from(digit)));
        }
        count
    }

    fn atom(&mut self, is_verbose: bool, depth: usize) -> Read<Item> {
        let start = self.offset;
        if self.eat("(") {
            return self.group(is_verbose, depth + 1, start).map(Item::Atom);
        }
        if self.eat("[") {
            return self.set(start).map(Item::Atom);
        }
        if self.eat_any(&["^", "$", r"\A", r"\Z", r"\z", r"\b", r"\B"]) {
            return Ok(Item::Assertion);
        }
        self.member(false)?;
        Ok(Item::Atom(Size::of_set(1)))
    }

    fn group(&mut self, mut is_verbose: bool, depth: usize, start: usize) -> Read<Size> {
        if depth > DEPTH_LIMIT {
            return Fault::TooDeep.at(start);
        }
        if self.eat_any(&["?=", "?!", "?<=", "?<!"]) {
            return Fault::LookAround.at(start);
        }
        if self.eat_any(&["?P=", "?("]) {
            return Fault::BackReference.at(start);
        }
        if self.eat("?>") {
            return Fault::AtomicGroup.at(start);
        }
        let mut captures = true;
        if self.eat_any(&["?P<", "?<"]) {
            self.name()?;
        } else if self.eat("?") {
            captures = false;
            is_verbose |= self.flags().contains('x');
            if self.eat("-") && self.flags().contains('x') {
                is_verbose = false;
            }
            if !self.eat(":") {
                return Fault::UnknownGroup.at(start);
            }
        }
        let mut size = self.choice(is_verbose, depth)?;
        self.close_group(start)?;
        if captures {
            size.parts += 2;
        }
        Ok(size)
    }

    fn close_group(&mut self, start: usize) -> Read<()> {
        if !self.eat(")") {
            return Fault::UnclosedGroup.at(start);
        }
        Ok(())
    }

    fn name(&mut self) -> Read<()> {
        let start = self.offset;
        let name = self.take_while(is_in_name);
        if !name.starts_with(|c: char| !c.is_ascii_digit()) || !self.eat(">") {
            return Fault::BadName.at(start);
        }
        if !self.names.insert(name) {
            return Fault::RepeatedName.at(start);
        }
        Ok(())
    }

    fn set(&mut self, start: usize) -> Read<Size> {
        self.eat("^");
        let first = self.offset;
        let mut ranges = 0;
        while !self.rest().is_empty() {
            sno_budget::checkpoint();
            let here = self.offset;
            if here > first && self.eat("]") {
                return Ok(Size::of_set(ranges));
            }
            if let Some(class) = self.rest().strip_prefix("[:")
                && class.trim_start_matches(is_in_name).starts_with(":]")
            {
                return Fault::NamedClass.at(here);
            }
            if let Member::Code(_) = self.range()? {
                ranges += 1;
            }
        }
        Fault::UnclosedSet.at(start)
    }

    /// Reads a range or a member that stands alone, and gives its first member.
    fn range(&mut self) -> Read<Member> {
        let start = self.offset;
        let first = self.member(true)?;
        if self.rest() == "-" || self.rest().starts_with("-]") || !self.eat("-") {
            return Ok(first);
        }
        match (&first, self.member(true)?) {
            (Member::Code(low), Member::Code(high)) if *low <= high => Ok(first),
            _ => Fault::BadRange.at(start),
        }
    }

    fn member(&mut self, in_set: bool) -> Read<Member> {
        let start = self.offset;
        let is_escape = self.eat("\\");
        let Some(c) = self.take() else {
            return Fault::LoneBackslash.at(start);
        };
        let code = match c {
            _ if !is_escape || !c.is_ascii_alphanumeric() => Some(c.into()),
            'd' | 'D' | 's' | 'S' | 'w' | 'W' => return Ok(Member::Category),
            'a' => Some(7),
            'b' => Some(8),
            't' => Some(9),
            'n' => Some(10),
            'v' => Some(11),
            'f' => Some(12),
            'r' => Some(13),
            'x' => self.hex(2),
            'u' => self.hex(4),
            'U' => self.hex(8),
            '0'..='7' if in_set || c == '0' || self.has_two_octals() => self.octal(c),
            '0'..='9' if !in_set => return Fault::BackReference.at(start),
            _ => return Fault::UnknownEscape.at(start),
        };
        match code {
            Some(code) => Ok(Member::Code(code)),
            None => Fault::BadCode.at(start),
        }
    }

    fn hex(&mut self, digits: usize) -> Option<u32> {
        let code = (0..digits).try_fold(0, |code, _| Some(code * 16 + self.digit(16)?))?;
        (code <= u32::from(char::MAX)).then_some(code)
    }

    fn has_two_octals(&self) -> bool {
        matches!(self.rest().as_bytes(), [b'0'..=b'7', b'0'..=b'7', ..])
    }

    fn octal(&mut self, first: char) -> Option<u32> {
        let first = first.to_digit(8)?;
        let digits = (0..2).map_while(|_| self.digit(8));
        let code = digits.fold(first, |code, digit| code * 8 + digit);
        (code <= 255).then_some(code)
    }
}
