//! The translator of Python and JavaScript, with each of the options that a trial run may choose.

use sno_translate::ast::Language;
use sno_translate::read::read;
use sno_translate::{Integers, Options, translate};
use sno_types::{Mode, NoImports, Source};

pub fn translation(bytes: &[u8]) -> bool {
    let text = String::from_utf8_lossy(bytes);
    crate::with_compiler_stack(|| {
        let mut is_translated = false;
        for language in [Language::Python, Language::JavaScript] {
            for (integers, is_lenient) in [(Integers::Guarded, false), (Integers::Wide, true)] {
                let options = Options {
                    integers,
                    is_lenient,
                };
                is_translated |= checked_translation(language, &text, options).is_some();
            }
        }
        is_translated
    })
}

fn checked_translation(language: Language, text: &str, options: Options) -> Option<String> {
    let statements = read(language, text).ok()?;
    let text = translate(language, statements, options).ok()?.text();
    let checked = sno_types::check(Source::text(&text), Mode::Program, &mut NoImports);
    let mut faults = checked.errors();
    let fault = faults.find(|error| error.code != sno_syntax::Code::TooComplex);
    assert!(fault.is_none(), "{fault:?} in\n{text}");
    Some(text)
}
