//! The macros that declare settings and the words they may take.

use crate::value::Value;

/// One setting of a section, borrowed so that it can be read or set.
pub(crate) struct Field<'a> {
    /// The dotted key in `config.toml`, or empty when only the environment can set it.
    pub key: &'static str,
    /// Environment variables, the preferred one first.
    pub variables: &'static [&'static str],
    pub doc: &'static str,
    pub value: &'a mut dyn Value,
}

/// Declares a struct of settings: `name: Type = default, "toml.key", ["VARIABLE"];`.
/// It may end with `..name: Section;`, whose settings then count as its own.
macro_rules! section {
    (
        $(#[$meta:meta])*
        pub struct $section:ident {
            $(
                $(#[doc = $doc:literal])+
                $name:ident: $type:ty = $default:expr, $key:literal, [$($variable:literal),*];
            )+
            $(..$part:ident: $part_type:ty;)?
        }
    ) => {
        $(#[$meta])*
        #[derive(Clone, Debug, PartialEq)]
        pub struct $section {
            $( $(#[doc = $doc])+ pub $name: $type, )+
            $( pub $part: $part_type, )?
        }

        impl Default for $section {
            fn default() -> Self {
                Self { $( $name: $default, )+ $( $part: <$part_type>::default(), )? }
            }
        }

        impl $section {
            pub(crate) fn fields(&mut self) -> Vec<$crate::declare::Field<'_>> {
                let own = [$(
                    $crate::declare::Field {
                        key: $key,
                        variables: &[$($variable),*],
                        doc: concat!($($doc),+),
                        value: &mut self.$name,
                    },
                )+];
                own.into_iter()$(.chain(self.$part.fields()))?.collect()
            }
        }
    };
}

/// Declares an enum that is written as one of a few words, in any letter case.
macro_rules! words {
    (
        $(#[$meta:meta])*
        pub enum $type:ident { $( $(#[$variant_meta:meta])* $variant:ident = $word:literal, )+ }
    ) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum $type { $( $(#[$variant_meta])* $variant, )+ }

        impl $type {
            pub const ALL: &[Self] = &[$( Self::$variant ),+];

            pub fn as_str(self) -> &'static str {
                match self { $( Self::$variant => $word, )+ }
            }
        }

        impl std::fmt::Display for $type {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.as_str())
            }
        }

        impl std::str::FromStr for $type {
            type Err = String;

            fn from_str(text: &str) -> Result<Self, String> {
                let found = Self::ALL.iter().find(|word| word.as_str().eq_ignore_ascii_case(text));
                let expected = <Self as $crate::value::Parse>::expected;
                found.copied().ok_or_else(|| format!("`{text:.40}` is not {}", expected()))
            }
        }

        impl $crate::value::Parse for $type {
            fn expected() -> String {
                $crate::value::one_of(&[$( $word ),+])
            }

            fn parse(text: &str, _: &$crate::value::Folders) -> Option<Self> {
                text.parse().ok()
            }

            fn show(&self) -> String {
                self.to_string()
            }
        }
    };
}

pub(crate) use {section, words};
