//! The parser and the checker with its search for fixes, and then whatever takes their output.

use std::sync::LazyLock;

use sno_lower::{Lowering, Options};
use sno_syntax::FileId;
use sno_types::{Checked, Mode, NoImports, Source};

static LOWERING: LazyLock<Lowering> = LazyLock::new(Lowering::warm);

pub fn source(bytes: &[u8]) -> bool {
    let text = String::from_utf8_lossy(bytes);
    crate::with_compiler_stack(|| {
        if let Ok(formatted) = sno_fmt::format(FileId(0), &text) {
            let again = sno_fmt::format(FileId(0), &formatted).ok();
            assert_eq!(again, Some(formatted), "formatting twice changes the text");
        }
        let checked = check(&text);
        let reports = checked.reports();
        let has_error = reports.iter().any(|report| report.is_error());
        assert_eq!(has_error, !checked.is_valid());
        if has_error {
            // Applies the fixes, without the cost of checking what they give.
            let mut first = Some(reports);
            sno_repair::repair(&text, 1, |_| first.take().unwrap_or_default());
        }
        lower(&checked);
        !has_error
    })
}

fn check(text: &str) -> Checked {
    let options = sno_types::Options {
        mode: Mode::Program,
        tests: true,
    };
    sno_mend::check(
        &mut Default::default(),
        Source::text(text),
        options,
        &mut NoImports,
    )
}

fn lower(checked: &Checked) -> Option<()> {
    let program = checked.program()?;
    for optimise in [false, true] {
        let options = Options {
            optimise,
            ..Options::default()
        };
        let lowered = LOWERING.lower(program, program.main()?, options).ok()?;
        assert_eq!(sno_ir::check(&lowered.module), Ok(()));
    }
    Some(())
}
