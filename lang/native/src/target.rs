//! The machines that code is made for.

use std::fmt;
use std::str::FromStr;

use cranelift_codegen::isa::{self, OwnedTargetIsa};
use cranelift_codegen::settings::{self, Configurable};

use crate::{Result, internal};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub enum Target {
    X86_64Linux,
    Aarch64Linux,
    X86_64Macos,
    Aarch64Macos,
}

impl Target {
    pub const ALL: [Target; 4] = [
        Target::X86_64Linux,
        Target::Aarch64Linux,
        Target::X86_64Macos,
        Target::Aarch64Macos,
    ];

    /// The machine that this compiler runs on.
    pub fn host() -> Target {
        use std::env::consts::{ARCH, OS};
        match (ARCH == "aarch64", OS == "macos") {
            (false, false) => Target::X86_64Linux,
            (true, false) => Target::Aarch64Linux,
            (false, true) => Target::X86_64Macos,
            (true, true) => Target::Aarch64Macos,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Target::X86_64Linux => "x86_64-linux",
            Target::Aarch64Linux => "aarch64-linux",
            Target::X86_64Macos => "x86_64-macos",
            Target::Aarch64Macos => "aarch64-macos",
        }
    }

    pub fn is_linux(self) -> bool {
        matches!(self, Target::X86_64Linux | Target::Aarch64Linux)
    }

    pub fn is_arm(self) -> bool {
        matches!(self, Target::Aarch64Linux | Target::Aarch64Macos)
    }

    pub(crate) fn isa(self, position_independent: bool) -> Result<OwnedTargetIsa> {
        let word = |flag| if flag { "true" } else { "false" };
        let mut shared = settings::builder();
        for (name, value) in [
            ("opt_level", "speed"),
            ("is_pic", word(position_independent)),
            ("enable_verifier", word(cfg!(debug_assertions))),
            ("unwind_info", "false"),
            ("preserve_frame_pointers", word(!self.is_linux())),
            // A large frame must not step over the guard below the stack.
            ("enable_probestack", "true"),
            ("probestack_strategy", "inline"),
        ] {
            shared.set(name, value).map_err(internal)?;
        }
        let mut builder = isa::lookup_by_name(match self {
            Target::X86_64Linux => "x86_64-unknown-linux-gnu",
            Target::Aarch64Linux => "aarch64-unknown-linux-gnu",
            Target::X86_64Macos => "x86_64-apple-macosx11.0.0",
            Target::Aarch64Macos => "aarch64-apple-macosx11.0.0",
        })
        .map_err(internal)?;
        if !self.is_arm() {
            // Without SSE4.1, rounding a Float would need the C library.
            builder.enable("x86-64-v2").map_err(internal)?;
        }
        builder
            .finish(settings::Flags::new(shared))
            .map_err(internal)
    }
}

impl fmt::Display for Target {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.name())
    }
}

impl FromStr for Target {
    type Err = String;

    fn from_str(name: &str) -> std::result::Result<Target, String> {
        let found = Target::ALL.into_iter().find(|target| target.name() == name);
        found.ok_or_else(|| {
            let names = Target::ALL.map(Target::name).join(", ");
            format!("`{name}` is not a native target. The targets are {names}")
        })
    }
}
