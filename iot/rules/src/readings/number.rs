//! Numbers and truth values as spreadsheets write them.

use crate::{Scalar, ScalarType};

/// What a file has shown of how it writes numbers. It matters only for one like `1,234`, where
/// the mark could start the decimals or part the thousands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum DecimalMark {
    /// Other numbers have it.
    Seen(char),
    /// It goes with the file's delimiter.
    Likely(char),
}

const NOT_A_NUMBER: &str = "which is not a number";
const AMBIGUOUS: &str =
    "which could have decimals or thousands; save the file without thousands separators";

const TRUE: &[&str] = &[
    "true",
    "1",
    "yes",
    "on",
    "y",
    "t",
    "high",
    "wahr",
    "vrai",
    "verdadero",
];
const FALSE: &[&str] = &[
    "false", "0", "no", "off", "n", "f", "low", "falsch", "faux", "falso",
];

/// The error completes a sentence that starts with the cell.
pub(super) fn value(text: &str, ty: ScalarType, mark: DecimalMark) -> Result<Scalar, &'static str> {
    match ty {
        ScalarType::Unit => Ok(Scalar::Unit),
        ScalarType::Int => match text.parse() {
            Ok(number) => Ok(Scalar::Int(number)),
            Err(_) => whole(&plain(text, mark)?).map(Scalar::Int),
        },
        ScalarType::Float => {
            let number = plain(text, mark)?.parse().ok();
            let finite = number.filter(|number: &f64| number.is_finite());
            finite
                .map(Scalar::Float)
                .ok_or("which is too large for a Float")
        }
        ScalarType::Bool => {
            let is_among = |words: &[&str]| words.iter().any(|w| w.eq_ignore_ascii_case(text));
            match (is_among(TRUE), is_among(FALSE)) {
                (false, false) => match value(text, ScalarType::Int, mark) {
                    Ok(Scalar::Int(number @ (0 | 1))) => Ok(Scalar::Bool(number == 1)),
                    _ => Err("which is not true, false, 1 or 0"),
                },
                (is_true, _) => Ok(Scalar::Bool(is_true)),
            }
        }
    }
}

/// The decimal mark that this cell proves, if it is a number that can be read only one way.
pub(super) fn proven_mark(text: &str) -> Option<char> {
    let read = |mark| plain(text, DecimalMark::Seen(mark)).ok();
    let has_decimals = read('.')
        .filter(|one| read(',').as_ref() == Some(one))?
        .contains('.');
    let last = text.chars().rfind(|c| matches!(c, '.' | ','))?;
    Some(match (has_decimals, last) {
        (true, mark) => mark,
        (false, '.') => ',',
        (false, _) => '.',
    })
}

/// The number with a decimal point and no thousands separators.
pub(super) fn plain(text: &str, mark: DecimalMark) -> Result<String, &'static str> {
    let (sign, text) = match text.strip_prefix(['-', '\u{2212}']) {
        Some(rest) => ("-", rest),
        None => ("", text.strip_prefix('+').unwrap_or(text)),
    };
    let (digits, exponent) = text.split_at(text.find(['e', 'E']).unwrap_or(text.len()));
    let (whole, fraction) = match decimal_position(digits, mark)? {
        Some(position) => (&digits[..position], Some(&digits[position + 1..])),
        None => (digits, None),
    };
    let is_well_formed = (is_digits(whole) || is_grouped(whole))
        && fraction.is_none_or(is_digits)
        && digits.bytes().any(|byte| byte.is_ascii_digit())
        && (exponent.is_empty() || exponent[1..].parse::<i16>().is_ok());
    if !is_well_formed {
        return Err(NOT_A_NUMBER);
    }
    let mut number = sign.to_owned();
    number.extend(whole.chars().filter(char::is_ascii_digit));
    number.extend(fraction.into_iter().flat_map(|digits| [".", digits]));
    Ok(number + exponent)
}

fn decimal_position(digits: &str, mark: DecimalMark) -> Result<Option<usize>, &'static str> {
    let Some(position) = digits.rfind(['.', ',']) else {
        return Ok(None);
    };
    if !is_grouped(digits) {
        return Ok(Some(position));
    }
    match mark {
        _ if !is_digits(&digits[..position]) => Ok(None),
        DecimalMark::Seen(mark) | DecimalMark::Likely(mark)
            if digits[position..].starts_with(mark) =>
        {
            Ok(Some(position))
        }
        DecimalMark::Seen(_) => Ok(None),
        DecimalMark::Likely(_) => Err(AMBIGUOUS),
    }
}

fn is_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Whether it is a whole number in groups of three, with one kind of separator.
fn is_grouped(text: &str) -> bool {
    let separators = [',', '.', ' ', '\'', '\u{2019}', '\u{a0}', '\u{202f}'];
    let Some(separator) = text.chars().find(|c| separators.contains(c)) else {
        return false;
    };
    let mut groups = text.split(separator);
    let first = groups.next().unwrap_or_default();
    (1..=3).contains(&first.len())
        && !first.starts_with('0')
        && is_digits(first)
        && groups.all(|group| group.len() == 3 && is_digits(group))
}

/// Reads the digits themselves, since a Float would round a long number.
fn whole(plain: &str) -> Result<i64, &'static str> {
    let (digits, exponent) = plain.split_once(['e', 'E']).unwrap_or((plain, "0"));
    let (before, after) = digits.split_once('.').unwrap_or((digits, ""));
    let after = after.trim_end_matches('0');
    let shift = exponent.parse::<i64>().unwrap_or(0) - after.len() as i64;
    let digits = format!("{before}{after}");
    let significant = digits.trim_end_matches('0');
    if matches!(significant, "" | "-") {
        return Ok(0);
    }
    let zeros = u32::try_from(shift + (digits.len() - significant.len()) as i64)
        .map_err(|_| "which is not the whole number that an Int parameter needs")?;
    let number = significant
        .parse::<i64>()
        .ok()
        .zip(10_i64.checked_pow(zeros));
    let number = number.and_then(|(number, scale)| number.checked_mul(scale));
    number.ok_or("which does not fit in 64 bits")
}

#[cfg(test)]
mod tests {
    use super::DecimalMark::{Likely, Seen};
    use super::*;

    #[test]
    fn a_number_that_reads_one_way_reads_so_in_any_file() {
        for (text, expected) in [
            ("21,5", 21.5),
            ("-0,125", -0.125),
            ("1.234,5", 1234.5),
            ("1,234.5", 1234.5),
            ("1,234,567", 1_234_567.0),
            ("1\u{a0}234,567", 1234.567),
            ("1'234.5", 1234.5),
            ("\u{2212}4", -4.0),
            ("+.5", 0.5),
            ("1,5E-3", 0.0015),
            ("1234,567", 1234.567),
        ] {
            for mark in [Seen('.'), Seen(','), Likely('.'), Likely(',')] {
                let read = value(text, ScalarType::Float, mark);
                assert_eq!(read, Ok(Scalar::Float(expected)), "{text} {mark:?}");
            }
        }
    }

    #[test]
    fn a_number_that_reads_two_ways_follows_the_file_or_is_refused() {
        let read = |mark| value("1,250", ScalarType::Float, mark);
        assert_eq!(read(Seen(',')), Ok(Scalar::Float(1.25)));
        assert_eq!(read(Likely(',')), Ok(Scalar::Float(1.25)));
        assert_eq!(read(Seen('.')), Ok(Scalar::Float(1250.0)));
        assert_eq!(read(Likely('.')), Err(AMBIGUOUS));
        let proofs = ["1,250", "1,25", "1.250.000", "1,250.0", "12", "4.5.2026"].map(proven_mark);
        assert_eq!(proofs, [None, Some(','), Some(','), Some('.'), None, None]);
    }

    #[test]
    fn an_int_is_exact_or_refused() {
        let read = |text| value(text, ScalarType::Int, Likely('.')).ok();
        for (text, number) in [
            ("21.00", 21),
            ("-0.0", 0),
            ("1.2E+3", 1200),
            ("1500e-2", 15),
            ("9007199254740993.0", 9_007_199_254_740_993),
        ] {
            assert_eq!(read(text), Some(Scalar::Int(number)), "{text}");
        }
        for text in [
            "21.5",
            "1e-1",
            "1e19",
            "9223372036854775808",
            "",
            ".",
            "e",
            "1 2",
            "NaN",
        ] {
            assert_eq!(read(text), None, "{text}");
        }
    }
}
