//! A program with every construct is typed a character at a time, and asked about as it grows.

use crate::{fixture, requests};

const PROJECT: &str = r#"
import "shapes.sno"
import "shapes.sno" as S
use S (area Shape)
export (größe)
type Id = MkId Int
mod M
  --- > half 4
  --- 2
  half : Int -> Int
    requires n > 0
    ensures result < n
  half n = n / 2
trait Sized a
  größe : a -> Int
impl Sized (List a)
  größe (_:t) = 1 + größe t
test "t" = prop a -> M.half a < a when a > 0
main =
  {x, y = (p, q)} = {x = "é😀", y = (1, [2])}
  f (S.Box w h | Box h w) = ([] : [Shape])
  "${p:x}${x}" ++ show [case k of 0 -> \z -> z | k <- q]
--# shapes.sno
Shape = Dot | Box Int Int
area Box w h = w * h
"#;

#[test]
fn no_request_panics_in_a_half_typed_file() {
    fixture::with(PROJECT, |fixture| {
        let (path, whole) = (fixture.path("main.sno"), fixture.read("main.sno"));
        let mut names = 0;
        for (cut, _) in whole.char_indices() {
            // At the end of the file, and in a line that has others after it.
            let rest = whole[cut..]
                .find('\n')
                .map_or("", |end| &whole[cut + end..]);
            for text in [whole[..cut].to_owned(), format!("{}{rest}", &whole[..cut])] {
                fixture.project.set_text(&path, Some(&text));
                let (snapshot, document, _) = fixture.at_cursor();
                requests::of_file(snapshot, document);
                let line = whole[..cut].rfind('\n').unwrap_or(0);
                for offset in (line..cut + 2).chain([text.len() + 9]) {
                    names += usize::from(requests::at(snapshot, document, offset as u32));
                }
                requests::rename_at(snapshot, document, cut as u32);
                requests::typing_at(snapshot, document, cut as u32);
            }
        }
        fixture.project.set_text(&path, None);
        let (snapshot, document, _) = fixture.at_cursor();
        for offset in (0..whole.len() as u32 + 2).chain([u32::MAX]) {
            requests::typing_at(snapshot, document, offset);
        }
        assert!(names > 2_000, "only {names} positions held a name");
    });
}
