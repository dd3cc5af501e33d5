//! The code and the hint of each failure of a run. Executables carry a copy of this table.

use sno_exec::Access;
use sno_exec::Failure::{self, *};
use sno_syntax::Code;

pub fn failure_code(failure: Failure) -> Code {
    match failure {
        DivisionByZero => Code::DivisionByZero,
        IntegerOverflow | FloatOutOfRange => Code::IntegerOverflow,
        NoMatch => Code::NoMatch,
        RuntimeError | Raised | UnwrapOfErr | IndexOutOfBounds | EmptyList | FunctionsCompared => {
            Code::RuntimeError
        }
        OutsideArray => Code::RuntimeError,
        Precondition | Postcondition => Code::ContractViolation,
        IoError | BadGpioSetting | PinError | NotUtf8 | ClosedDescriptor | TimedOut => {
            Code::IoError
        }
        PermissionDenied | NotGranted | ClosedFile | NoPreopenedFolder => Code::PermissionDenied,
        Deadlock => Code::Deadlock,
        MemoryLimit => Code::MemoryLimit,
    }
}

/// `{}` stands for the failing place. A lack of memory has no place, and is worded as a limit.
pub(crate) fn template(failure: Failure, access: &Access) -> Option<&'static str> {
    Some(match failure {
        MemoryLimit => return None,
        DivisionByZero => {
            "The divisor in {} was zero. Test it first, as in `? d == 0 -> 0 : n / d`."
        }
        FloatOutOfRange => {
            "The Float in {} must be a number within about 9.2e18 of zero. Test it first, as in \
             `? abs x < 9.0e18 -> to_int x : 0`."
        }
        IntegerOverflow => {
            "An Int holds up to about 9.2e18, and {} went beyond that. Reduce earlier, as in \
             `a % m * (b % m)`, bound the inputs, or use Floats. To wrap on purpose, as a hash does, \
             write `wrapping_add a b`, `wrapping_sub a b` or `wrapping_mul a b`."
        }
        NoMatch => "No pattern of {} fits the value. Add the missing case, or a last one with `_`.",
        Raised => {
            "The program reached {}. Mend the input that leads there, or give an `Err` that the \
             caller can handle."
        }
        UnwrapOfErr => {
            "{} was given an `Err`. Match on `Ok` and `Err` with `case`, or use `unwrap_or default`."
        }
        IndexOutOfBounds => {
            "The position in {} must be from 0 to `length xs - 1`. Test it before the call."
        }
        OutsideArray => {
            "The index in {} must be at least 0, and less than the `array_len`. Test it before the call, or use \
             `array_lookup`, which gives `Nothing` outside the array."
        }
        EmptyList => {
            "The list in {} was empty. Handle `[]` first, with an equation or a `case` arm."
        }
        FunctionsCompared => {
            "A generic `impl` was used on values that hold a function. Compare a name or a number \
             that stands for each function."
        }
        RuntimeError => "Check the values that reach {}, and handle this case before the call.",
        Postcondition => {
            "The result breaks {}. Mend the function's body for these arguments, and keep the \
             contract."
        }
        Precondition => {
            "The caller passed arguments that break {}. Test or mend them before the call, and keep \
             the contract."
        }
        BadGpioSetting => {
            "For {}, set SNO_GPIO to a chip that you may use, such as /dev/gpiochip0, or to `sim` \
             for simulated pins."
        }
        PinError => {
            "Check the number and the mode of the pin in {}, and that no other program holds it."
        }
        NotUtf8 => "{} reads UTF-8 text only. Convert the input, or read it as `Bytes`.",
        TimedOut => "Allow {} more time, or catch this with `try`.",
        ClosedDescriptor => "Close a descriptor only once, after its last use. {} comes too late.",
        IoError if matches!(access, Access::Full) => {
            "Check the path, address or descriptor given in {}. A relative path starts at the \
             working directory."
        }
        IoError => {
            "Check the path, address or descriptor given in {}. A relative path starts at the \
             project root."
        }
        NotGranted => {
            "Do without {}, or ask the user to add the capability to `[sandbox] allow` in \
             $SNO_HOME/config.toml. `sno run FILE` has full access."
        }
        ClosedFile => {
            "The file in {} may hold secrets. Do without it, or ask the user to add that setting to \
             $SNO_HOME/config.toml and run `snod stop`."
        }
        NoPreopenedFolder => "For {}, give the runtime the folder, as with `wasmtime run --dir .`.",
        PermissionDenied => {
            "In {}, name a regular file of a modest size inside the project root, or pass the data \
             as `stdin`."
        }
        Deadlock => {
            "Every task is waiting. Give each `recv` a matching `send`, and `spawn` the other side \
             before waiting for it."
        }
    })
}
