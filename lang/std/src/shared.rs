//! What both the library and its hosts must know. Each is declared once, here, and the library gets
//! it as one more file.

macro_rules! shared {
    (pin_count = $pin_count:literal; $($(#[$doc:meta])* $failure:ident,)*) => {
        /// The pins of a Linux machine are numbered below this.
        pub const PIN_COUNT: u16 = $pin_count;

        /// Why a program stopped itself. It travels to the host as its position in this list.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
        pub enum Failure { $($(#[$doc])* $failure,)* }

        impl Failure {
            pub const ALL: &[Failure] = &[$(Failure::$failure,)*];
        }

        pub(crate) const TEXT: &str = concat!(
            "pin_count = ", $pin_count, "\n\nFailure =\n ", $(" | ", stringify!($failure),)* "\n"
        );
    };
}

shared! {
    pin_count = 1024;

    DivisionByZero,
    NoMatch,
    /// Any failure of the library that has no kind of its own.
    RuntimeError,
    Precondition,
    IoError,
    PermissionDenied,
    Deadlock,
    MemoryLimit,
    IntegerOverflow,
    Postcondition,
    /// `to_int` was given a Float that no Int holds.
    FloatOutOfRange,
    /// The program called `error`.
    Raised,
    UnwrapOfErr,
    IndexOutOfBounds,
    OutsideArray,
    EmptyList,
    FunctionsCompared,
    /// `SNO_GPIO` names nothing that can be used.
    BadGpioSetting,
    PinError,
    NotUtf8,
    ClosedDescriptor,
    /// The sandbox's settings do not grant the capability.
    NotGranted,
    /// The file is closed to the sandbox, and a setting could open it.
    ClosedFile,
    /// A WASI runtime was given no folder that holds the file.
    NoPreopenedFolder,
    /// A wait lasted longer than the program itself allowed.
    TimedOut,
    // The causes of an `IoError` that have a remedy of their own.
    NoSuchFile,
    IsAFolder,
    NotAFolder,
    /// The system, and not the sandbox, keeps the user from a file.
    FileForbidden,
    StorageFull,
    TooManyDescriptors,
    /// A descriptor is not of the kind that a call needs.
    WrongDescriptor,
    InputTooLong,
    BadPort,
    PortForbidden,
    AddressInUse,
    AddressNotLocal,
    UnknownHost,
    HostUnreachable,
    ConnectionRefused,
    ConnectionLost,
    TlsFailed,
    /// An executable was asked for TLS.
    NoTls,
}

impl Failure {
    /// Whether `try` gives an `Err` for it. A limit, a refusal and a deadlock always end the run.
    pub fn can_be_caught(self) -> bool {
        use Failure::*;
        let is_refusal = matches!(
            self,
            PermissionDenied | NotGranted | ClosedFile | NoPreopenedFolder
        );
        !is_refusal && !matches!(self, Deadlock | MemoryLimit)
    }

    pub fn from_number(number: i64) -> Option<Failure> {
        Failure::ALL.get(usize::try_from(number).ok()?).copied()
    }
}
