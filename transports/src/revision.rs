//! The revisions of MCP, and what each one has.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Revision {
    November2024,
    March2025,
    June2025,
    November2025,
    July2026,
}

impl Revision {
    pub const NEWEST_WITH_HANDSHAKE: Self = Self::November2025;
    pub const NEWEST_FIRST: [Self; 5] = [
        Self::July2026,
        Self::November2025,
        Self::June2025,
        Self::March2025,
        Self::November2024,
    ];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::November2024 => "2024-11-05",
            Self::March2025 => "2025-03-26",
            Self::June2025 => "2025-06-18",
            Self::November2025 => "2025-11-25",
            Self::July2026 => "2026-07-28",
        }
    }

    pub fn parse(text: &str) -> Option<Self> {
        Self::NEWEST_FIRST
            .into_iter()
            .find(|revision| revision.as_str() == text)
    }

    pub fn has_handshake(self) -> bool {
        self <= Self::NEWEST_WITH_HANDSHAKE
    }

    pub fn has_batches(self) -> bool {
        self == Self::March2025
    }

    pub fn has_annotations(self) -> bool {
        self >= Self::March2025
    }

    /// `title`, `outputSchema` and `structuredContent`.
    pub fn has_structured_results(self) -> bool {
        self >= Self::June2025
    }

    pub fn reports_bad_arguments_as_results(self) -> bool {
        self >= Self::November2025
    }
}
