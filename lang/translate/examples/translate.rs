//! Writes FILE.sno, or else FILE.refused, beside each FILE.py and FILE.js. WIDE, GUARDED and LENIENT set the options.

use sno_translate::ast::Language;
use sno_translate::{Integers, Options, read::read, translate};

fn main() {
    let work = || {
        for path in std::env::args().skip(1).map(std::path::PathBuf::from) {
            let text = std::fs::read_to_string(&path).unwrap();
            let is_python = path.extension().is_some_and(|it| it == "py");
            let language = if is_python {
                Language::Python
            } else {
                Language::JavaScript
            };
            let options = Options {
                integers: if std::env::var_os("WIDE").is_some() {
                    Integers::Wide
                } else if std::env::var_os("GUARDED").is_some() {
                    Integers::Guarded
                } else {
                    Integers::Plain
                },
                is_lenient: std::env::var_os("LENIENT").is_some(),
            };
            let outcome = std::panic::catch_unwind(|| match read(language, &text) {
                Ok(statements) => {
                    translate(language, statements, options).map_err(|it| (it.span, it.message))
                }
                Err(span) => Err((span, "not read".to_owned())),
            });
            let (sno, refused) = (path.with_extension("sno"), path.with_extension("refused"));
            _ = (std::fs::remove_file(&sno), std::fs::remove_file(&refused));
            match outcome.unwrap_or(Err((Default::default(), "PANIC".to_owned()))) {
                Ok(translation) => std::fs::write(sno, translation.text()),
                Err((span, message)) => {
                    let line = text[..span.start as usize].matches('\n').count() + 1;
                    std::fs::write(refused, format!("{line}: {message}\n"))
                }
            }
            .unwrap();
        }
    };
    std::thread::Builder::new()
        .stack_size(sno_syntax::STACK_BYTES)
        .spawn(work)
        .unwrap()
        .join()
        .unwrap();
}
