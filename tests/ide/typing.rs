//! A program is typed as a person would, and each name that it uses is offered on the way.

use sno_ide::{Kind, Role};

use crate::fixture::{self, Fixture};

const PROJECT: &str = r#"
import "money.sno" as Money
use Money (cents)

type Item = {name: String, price: Money.Amount, count: Int}
Discount = Flat Int | Percent Int Int | Free
  derive (Show, Eq)

trait Priced thing
  price_of : thing -> Int

impl Priced (List element) ? Priced element
  price_of things = sum (map price_of things)

--- example: reduce Free 10 == 0
reduce : Discount -> Int -> Int
reduce Free _ = 0
reduce (Flat off) total = ? off > total -> 0 : total - off
reduce discount total = case discount of
  Percent rate limit when rate < limit -> total * rate / 100
  Flat _ | Free -> total

line : Item -> String
line item =
  total = item.price.whole * item.count
  "${item.name:<8} ${show (reduce (Flat 1) total)}"

main =
  tea = {name = "tea", price = Money.amount 3, count = cents 2}
  stock = [tea {...tea, count = tea.count + 1}]
  counted <- parse_int "2"
  stock
    |> filter (\each -> each.count > counted)
    |> for_each (\{name} -> print name)
  Ok [(line found) | found <- [], length stock > 0]

test "free" = prop before -> reduce Free before == 0 when before > 0
--# money.sno
type Amount = {whole: Int}
amount whole = {whole}
cents n = n * 100
"#;

/// The closing brackets and quotes that an editor would have added to the start of a line.
fn closers(line: &str) -> String {
    let mut open = Vec::new();
    for letter in line.chars() {
        match letter {
            _ if open.last() == Some(&letter) => _ = open.pop(),
            '(' => open.push(')'),
            '[' => open.push(']'),
            '{' => open.push('}'),
            '"' => open.push('"'),
            _ => {}
        }
    }
    open.into_iter().rev().collect()
}

/// Where a name is not offered, and how many names were tried.
pub fn omissions(fixture: &mut Fixture) -> (Vec<String>, usize) {
    let (path, whole) = (fixture.path("main.sno"), fixture.read("main.sno"));
    let (snapshot, document, _) = fixture.at_cursor();
    let mut uses = Vec::new();
    for token in snapshot.tokens(document) {
        let found = snapshot.symbol_at(document, token.span.start).unwrap();
        let mut mentions = snapshot.references_in(document, &found.symbol).into_iter();
        let is_use = mentions
            .any(|it| it.place.span == token.span && matches!(it.role, Role::Use | Role::Listed));
        let is_known = snapshot
            .definitions(&found)
            .iter()
            .all(|it| it.document.path() != Some(&path) || it.span.start < token.span.start);
        let is_new_label = token.kind == Kind::Field && snapshot.definitions(&found).is_empty();
        if is_use && is_known && !is_new_label {
            uses.push(token.span.range());
        }
    }
    let mut omissions = Vec::new();
    for name in &uses {
        let line_start = whole[..name.start].rfind('\n').map_or(0, |it| it + 1);
        let later_lines = whole[name.end..]
            .find('\n')
            .map_or("", |it| &whole[name.end + it..]);
        for cursor in [name.start, whole.ceil_char_boundary(name.start + 1)] {
            let (typed, line) = (&whole[..cursor], &whole[line_start..cursor]);
            let closed = format!("{}{later_lines}", closers(line));
            for rest in ["", later_lines, &closed, &whole[name.end..]] {
                fixture
                    .project
                    .set_text(&path, Some(&format!("{typed}{rest}")));
                let (snapshot, document, _) = fixture.at_cursor();
                let items = snapshot.completions(document, cursor as u32).items;
                if items.iter().all(|item| item.name != whole[name.clone()]) {
                    let rest = rest.split('\n').next().unwrap();
                    omissions.push(format!("{} at `{line}$0{rest}`", &whole[name.clone()]));
                }
            }
        }
    }
    (omissions, uses.len())
}

#[test]
fn every_name_is_offered_while_a_program_is_typed() {
    let (omissions, names) = fixture::with(PROJECT, omissions);
    assert!(omissions.is_empty(), "{omissions:#?}");
    assert!(names > 70, "only {names} names were tried");
}
