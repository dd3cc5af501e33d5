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
        NoSuchFile | IsAFolder | NotAFolder | FileForbidden | StorageFull => Code::IoError,
        TooManyDescriptors | WrongDescriptor | InputTooLong => Code::IoError,
        BadPort | PortForbidden | AddressInUse | AddressNotLocal | UnknownHost => Code::IoError,
        HostUnreachable | ConnectionRefused | ConnectionLost | TlsFailed | NoTls => Code::IoError,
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
        TimedOut => "Nothing answered {} in time. Allow it more time, or catch this with `try`.",
        ClosedDescriptor => "Close a descriptor only once, after its last use. {} comes too late.",
        IoError => "The system could not do {}. Remove that cause, or catch this with `try`.",
        NoSuchFile if matches!(access, Access::Full) => {
            "Check the path in {}, and that its folder exists. A relative path starts at the \
             working directory."
        }
        NoSuchFile => {
            "Check the path in {}, and that its folder exists. A relative path starts at the \
             project root."
        }
        IsAFolder => "{} needs a file, not a folder. `list_dir` gives the names in a folder.",
        NotAFolder => "The path in {} has a file where a folder is needed.",
        FileForbidden => {
            "This user lacks the permission for {}. Use another path, or change the permissions \
             of the file or its folder."
        }
        StorageFull => "The disk has no room for {}. Free some space, or write elsewhere.",
        TooManyDescriptors => {
            "Close files and connections with `fd_close` before {} opens another."
        }
        WrongDescriptor => {
            "Give {} a descriptor of the right kind: `fd_open` reads, `fd_open_write` writes, \
             `tcp_listen` accepts, and a connection reads and writes."
        }
        InputTooLong => {
            "{} takes too much at once. Read pieces with `fd_read_some`, or for a line raise \
             `fd_line_limit`."
        }
        BadPort => "The port in {} must be from 0 to 65535.",
        PortForbidden => "This user lacks the permission for {}. Listen on a port from 1024 on.",
        AddressInUse => {
            "Something already listens on the port in {}. Stop it, or take another: port 0 picks \
             a free one, which `tcp_port` tells."
        }
        AddressNotLocal => "The address in {} must be one of this machine's, such as 127.0.0.1.",
        UnknownHost => {
            "The host in {} could not be looked up. Check its spelling, and give only a name or an \
             address, with no scheme, port or path."
        }
        HostUnreachable => "No route leads to the host in {}. Check the address and the network.",
        ConnectionRefused => {
            "Nothing listens at the host and port in {}. Start the server first, or check the \
             port. `try` catches this."
        }
        ConnectionLost => "The other side closed the connection before {}. Catch this with `try`.",
        TlsFailed => {
            "Check that the port in {} speaks TLS, with a trusted certificate for that host name."
        }
        NoTls => "Run a program that needs {} with `sno run`.",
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
