//! What may follow the `:` of `${value:...}`, in Python's notation.

/// The largest width and the largest precision.
pub const MAX_FORMAT_SIZE: u32 = 10_000;

const ALIGNS: &str = "<>^=";
const WHOLE_KINDS: &str = "bdoxX";
const FRACTION_KINDS: &str = "eEfFgG%";

/// `[[fill]align][sign][#][0][width][grouping][.precision][kind]`
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Format {
    pub fill: Option<char>,
    pub align: Option<char>,
    pub sign: Option<char>,
    pub alternate: bool,
    pub zero: bool,
    pub width: u32,
    pub grouping: Option<char>,
    pub precision: Option<u32>,
    pub kind: Option<char>,
}

fn take_one_of(rest: &mut &str, choices: &str) -> Option<char> {
    let next = rest.chars().next().filter(|c| choices.contains(*c))?;
    *rest = &rest[next.len_utf8()..];
    Some(next)
}

fn take_number(rest: &mut &str) -> Option<u32> {
    let after = rest.trim_start_matches(|c: char| c.is_ascii_digit());
    let digits = &rest[..rest.len() - after.len()];
    if digits.is_empty() {
        return None;
    }
    *rest = after;
    Some(digits.parse().unwrap_or(u32::MAX))
}

impl Format {
    /// Reads the whole of `text`. Whether its parts agree is for [`Format::fault`] to say.
    pub fn parse(text: &str) -> Option<Format> {
        let (mut format, mut rest) = (Format::default(), text);
        let mut chars = text.chars();
        if let Some(fill) = chars.next().filter(|c| !"\"\\{}\n\r".contains(*c))
            && chars.as_str().starts_with(|c| ALIGNS.contains(c))
        {
            format.fill = Some(fill);
            rest = chars.as_str();
        }
        format.align = take_one_of(&mut rest, ALIGNS);
        format.sign = take_one_of(&mut rest, "+- ");
        format.alternate = take_one_of(&mut rest, "#").is_some();
        format.zero = take_one_of(&mut rest, "0").is_some();
        format.width = take_number(&mut rest).unwrap_or(0);
        format.grouping = take_one_of(&mut rest, ",_");
        if take_one_of(&mut rest, ".").is_some() {
            format.precision = Some(take_number(&mut rest)?);
        }
        format.kind = [WHOLE_KINDS, FRACTION_KINDS, "s"]
            .into_iter()
            .find_map(|kinds| take_one_of(&mut rest, kinds));
        rest.is_empty().then_some(format)
    }

    /// Why no value can be written this way.
    pub fn fault(&self) -> Option<String> {
        let is_in_other_base = self.is_whole() && self.kind != Some('d');
        if self.width.max(self.precision.unwrap_or(0)) > MAX_FORMAT_SIZE {
            Some(format!(
                "A width or a precision is at most {MAX_FORMAT_SIZE}."
            ))
        } else if self.is_whole() && self.precision.is_some() {
            Some("A whole number has no precision. Write `.2f` for decimals, or `04` for leading zeros.".to_owned())
        } else if is_in_other_base && self.grouping == Some(',') {
            Some("`,` groups only decimal digits. Write `_` in its place.".to_owned())
        } else if self.kind == Some('s') && self.needs_number() {
            Some("Text takes no sign, `#`, `=`, `,` or `_`. Remove that, or the `s`.".to_owned())
        } else {
            None
        }
    }

    /// Whether its kind writes the digits of a whole number.
    pub fn is_whole(&self) -> bool {
        self.kind.is_some_and(|kind| WHOLE_KINDS.contains(kind))
    }

    /// Whether its kind writes a number as a Float.
    pub fn is_fraction(&self) -> bool {
        self.kind.is_some_and(|kind| FRACTION_KINDS.contains(kind))
    }

    pub fn needs_number(&self) -> bool {
        self.is_whole()
            || self.is_fraction()
            || self.sign.is_some()
            || self.alternate
            || self.grouping.is_some()
            || self.align == Some('=')
    }

    /// The fill and the alignment, with the defaults for a number or for text.
    pub fn padding(&self, is_number: bool) -> (char, char) {
        let fill = if self.zero { '0' } else { ' ' };
        let align = match (is_number, self.zero) {
            (true, true) => '=',
            (true, false) => '>',
            (false, _) => '<',
        };
        (self.fill.unwrap_or(fill), self.align.unwrap_or(align))
    }
}
