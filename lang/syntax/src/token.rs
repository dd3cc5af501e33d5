//! Tokens, with the positions that layout depends on.

use crate::ast::BinaryOp;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Lower,
    Upper,
    Underscore,
    Int,
    Float,
    Char,
    /// A string without interpolation. One in `"""` may hold line breaks.
    Str,
    /// `"text${`
    StrOpen,
    /// `}text${`
    StrMiddle,
    /// `}text"`
    StrClose,
    /// `:.2f`, before the `}` of an interpolation.
    Format,

    Mod,
    Use,
    Import,
    Trait,
    Impl,
    Type,
    True,
    False,
    Test,
    Prop,
    When,
    Scope,
    Spawn,
    Derive,
    /// `case` and `of` are keywords only as a pair.
    Case,
    Of,

    Op(BinaryOp),
    Equals,
    Arrow,
    LeftArrow,
    Question,
    Backslash,
    Bar,
    Comma,
    Dot,
    DotDot,
    Ellipsis,
    OpenParen,
    CloseParen,
    OpenBracket,
    CloseBracket,
    OpenBrace,
    CloseBrace,

    /// A symbol that only other languages have, such as `::` or `$`.
    Foreign,
    /// Text whose error the lexer has reported.
    Error,
    End,
}

impl Kind {
    pub const COLON: Kind = Kind::Op(BinaryOp::Cons);
    pub const MINUS: Kind = Kind::Op(BinaryOp::Sub);
    pub const SEMICOLON: Kind = Kind::Op(BinaryOp::Seq);

    pub fn opens(self) -> bool {
        use Kind::*;
        matches!(self, OpenParen | OpenBracket | OpenBrace | StrOpen)
    }

    pub fn closes(self) -> bool {
        use Kind::*;
        matches!(self, CloseParen | CloseBracket | CloseBrace | StrClose)
    }

    pub fn is_literal(self) -> bool {
        use Kind::*;
        matches!(self, Int | Float | Char | Str | True | False)
    }

    pub fn is_name(self) -> bool {
        matches!(self, Kind::Lower | Kind::Upper | Kind::Underscore)
    }

    /// A reserved word that is not a literal.
    pub fn is_reserved(self) -> bool {
        use Kind::*;
        matches!(
            self,
            Mod | Use | Import | Trait | Impl | Type | Test | Prop | When | Scope | Spawn | Derive
        )
    }

    pub fn starts_atom(self) -> bool {
        self.is_name() || self.is_literal() || self.opens() || self == Kind::Error
    }

    pub fn ends_atom(self) -> bool {
        self.is_name() || self.is_literal() || self.closes()
    }

    pub(crate) fn starts_expr(self) -> bool {
        use Kind::*;
        self.starts_atom()
            || matches!(
                self,
                Question | Backslash | Case | Scope | Spawn | Kind::MINUS
            )
    }

    pub fn of_name(name: &str) -> Kind {
        match name {
            "_" => Kind::Underscore,
            "mod" => Kind::Mod,
            "use" => Kind::Use,
            "import" => Kind::Import,
            "trait" => Kind::Trait,
            "impl" => Kind::Impl,
            "type" => Kind::Type,
            "true" => Kind::True,
            "false" => Kind::False,
            "test" => Kind::Test,
            "prop" => Kind::Prop,
            "when" => Kind::When,
            "scope" => Kind::Scope,
            "spawn" => Kind::Spawn,
            "derive" => Kind::Derive,
            _ if name.starts_with(char::is_uppercase) => Kind::Upper,
            _ => Kind::Lower,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: Kind,
    pub start: u32,
    pub end: u32,
    /// The column from 0, with tabs expanded.
    pub col: u32,
    /// The column of the first token on this token's line.
    pub indent: u32,
    pub starts_line: bool,
    /// Whitespace or a comment comes just before it.
    pub spaced: bool,
    /// For a bracket, the index of its other half.
    pub partner: Option<u32>,
}

impl Token {
    /// Whether it ends a bracket, or a part of a string, that something opened.
    pub(crate) fn ends_enclosure(self) -> bool {
        self.partner.is_some() && self.kind.closes() || self.kind == Kind::StrMiddle
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CommentKind {
    /// `-- text`, or a `#!` first line.
    Line,
    /// `--- text`, alone on its line.
    Doc,
    Block,
}

#[derive(Clone, Copy, Debug)]
pub struct Comment {
    pub kind: CommentKind,
    pub start: u32,
    pub end: u32,
}

/// Whether the tokens from `index` on read `Module.Name`, with both in upper case.
pub fn is_qualified(tokens: &[Token], index: usize) -> bool {
    let Some([module, dot, name]) = tokens.get(index..index + 3) else {
        return false;
    };
    [module.kind, dot.kind, name.kind] == [Kind::Upper, Kind::Dot, Kind::Upper]
        && !dot.spaced
        && !name.spaced
}

/// If the line from `start` on has the form `patterns = ...` or `pattern <- ...`, the index of
/// that sign.
pub fn binding_sign(tokens: &[Token], start: usize) -> Option<usize> {
    let mut depth = 0_u32;
    for (index, token) in tokens.iter().enumerate().skip(start) {
        match token.kind {
            _ if token.starts_line && index > start => return None,
            Kind::Equals | Kind::LeftArrow if depth == 0 => {
                return (index > start).then_some(index);
            }
            Kind::StrOpen | Kind::Backslash | Kind::Question | Kind::Case => return None,
            kind if kind.opens() => depth += 1,
            kind if kind.closes() => depth = depth.checked_sub(1)?,
            kind if kind.is_name() || kind.is_literal() || depth > 0 => {}
            kind if kind.is_reserved() && !matches!(kind, Kind::Scope | Kind::Spawn) => {}
            Kind::Dot if index > start && is_qualified(tokens, index - 1) => {}
            Kind::Scope | Kind::Spawn if tokens[index + 1].kind == Kind::Equals => {}
            _ => return None,
        }
    }
    None
}
