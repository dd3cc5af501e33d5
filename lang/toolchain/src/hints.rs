//! What to say about each failure of a run. It is a table so that executables can carry it too.

use sno_exec::Access;
use sno_exec::Failure::{self, *};
use sno_syntax::Code;

pub(crate) struct Hint {
    pub failure: Failure,
    /// The function that the failing place calls, or empty for any.
    pub called: &'static str,
    /// Something that the failure's message holds.
    pub says: &'static str,
    text: &'static str,
}

macro_rules! hints {
    ($($failure:ident $called:literal $says:literal => $text:literal,)*) => {
        &[$(Hint { failure: $failure, called: $called, says: $says, text: $text },)*]
    };
}

/// The first that fits is used, and each failure's last fits always. `{}` stands for the place.
pub(crate) const HINTS: &[Hint] = hints! {
    DivisionByZero "" "" => "The divisor in {} was zero. Test it first, as in `? d == 0 -> 0 : n / d`.",
    IntegerOverflow "to_int" "" =>
        "The Float in {} must be a number within about 9.2e18 of zero. Test it first, as in `? abs x < 9.0e18 -> to_int x : 0`.",
    IntegerOverflow "" "" =>
        "An Int holds up to about 9.2e18, and {} went beyond that. Reduce earlier, as in \
         `a % m * (b % m)`, bound the inputs, or use Floats. To wrap on purpose, as a hash does, write \
         `wrapping_add a b`, `wrapping_sub a b` or `wrapping_mul a b`.",
    NoMatch "" "" => "No pattern of {} fits the value. Add the missing case, or a last one with `_`.",
    RuntimeError "error" "" =>
        "The program reached {}. Mend the input that leads there, or give an `Err` that the \
         caller can handle.",
    RuntimeError "unwrap" "" =>
        "{} was given an `Err`. Match on `Ok` and `Err` with `case`, or use `unwrap_or default`.",
    RuntimeError "index" "" =>
        "The position in {} must be from 0 to `length xs - 1`. Test it before the call.",
    RuntimeError "" "empty list" =>
        "The list in {} was empty. Handle `[]` first, with an equation or a `case` arm.",
    RuntimeError "" "Functions cannot be compared" =>
        "A generic `impl` was used on values that hold a function. Compare a name or a number \
         that stands for each function.",
    RuntimeError "" "" => "Check the values that reach {}, and handle this case before the call.",
    ContractViolation "" "postcondition" =>
        "The result breaks {}. Mend the function's body for these arguments, and keep the contract.",
    ContractViolation "" "" =>
        "The caller passed arguments that break {}. Test or mend them before the call, and keep \
         the contract.",
    IoError "" "GPIO" =>
        "For {}, set SNO_GPIO to a chip that you may use, such as /dev/gpiochip0, or to `sim` for \
         simulated pins.",
    IoError "" " pin " =>
        "Check the number and the mode of the pin in {}, and that no other program holds it.",
    IoError "" "not UTF-8" => "{} reads UTF-8 text only. Save or convert the file as UTF-8.",
    IoError "" "is closed" => "Close a descriptor only once, after its last use. {} comes too late.",
    IoError "" "" =>
        "Check the path, address or descriptor given in {}. A relative path starts at {start}.",
    PermissionDenied "" "does not list" =>
        "Do without {}, or ask the user to add the capability to `[sandbox] allow` in \
         $SNO_HOME/config.toml. `sno run FILE` has full access.",
    PermissionDenied "" "[sandbox] open" =>
        "The file in {} may hold secrets. Do without it, or ask the user to add that setting to \
         $SNO_HOME/config.toml and run `snod stop`.",
    PermissionDenied "" "the runtime was given no folder" =>
        "For {}, give the runtime the folder, as with `wasmtime run --dir .`.",
    PermissionDenied "" "" =>
        "In {}, name a regular file of a modest size inside the project root, or pass the data as \
         `stdin`.",
    Deadlock "" "" =>
        "Every task is waiting. Give each `recv` a matching `send`, and `spawn` the other side \
         before waiting for it.",
};

impl Hint {
    /// The text, with `{}` still in it.
    pub fn template(&self, access: &Access) -> String {
        let start = match access {
            Access::Full => "the working directory",
            Access::Sandboxed(_) => "the project root",
        };
        self.text.replace("{start}", start)
    }
}

/// `MemoryLimit` has no hint here, since it names no place.
pub(crate) fn find(failure: Failure, called: &str, message: &str) -> &'static Hint {
    let fits = |hint: &&Hint| {
        hint.failure == failure
            && ["", called].contains(&hint.called)
            && message.contains(hint.says)
    };
    let found = HINTS.iter().find(fits);
    found.expect("each failure's last hint fits always")
}

/// The function that a quoted place starts with.
pub(crate) fn called(place: &str) -> &str {
    let start = place.trim_start_matches(['`', '(']);
    start.split([' ', '`']).next().unwrap_or_default()
}

pub(crate) fn code(failure: Failure) -> Code {
    match failure {
        DivisionByZero => Code::DivisionByZero,
        IntegerOverflow => Code::IntegerOverflow,
        NoMatch => Code::NoMatch,
        RuntimeError => Code::RuntimeError,
        ContractViolation => Code::ContractViolation,
        IoError => Code::IoError,
        PermissionDenied => Code::PermissionDenied,
        Deadlock => Code::Deadlock,
        MemoryLimit => Code::MemoryLimit,
    }
}
