//! Semantic tokens: what each name is, and for an editor that has no grammar, all the rest.

use serde::Serialize;
use serde_json::{Value, json};
use sno_ide::{Kind, NameToken};
use sno_syntax::token::Kind as Lexeme;

use super::{AboutDocument, Context};
use crate::lsp::protocol::message::{Answer, Message, answer};
use crate::lsp::protocol::positions::{Lines, Position};

const MAX_TOKENS: usize = 1_000_000;

/// In the order of [`TYPE_NAMES`].
#[derive(Clone, Copy)]
enum Type {
    Namespace,
    Named,
    Enum,
    Interface,
    Generic,
    Parameter,
    Variable,
    Property,
    EnumMember,
    Function,
    Method,
    Keyword,
    Comment,
    String,
    Number,
    Operator,
}

const TYPE_NAMES: [&str; 16] = [
    "namespace",
    "type",
    "enum",
    "interface",
    "typeParameter",
    "parameter",
    "variable",
    "property",
    "enumMember",
    "function",
    "method",
    "keyword",
    "comment",
    "string",
    "number",
    "operator",
];
const MODIFIER_NAMES: [&str; 3] = ["declaration", "defaultLibrary", "rule"];

pub fn legend() -> Value {
    json!({"tokenTypes": TYPE_NAMES, "tokenModifiers": MODIFIER_NAMES})
}

#[derive(Clone, Copy)]
struct Token {
    start: u32,
    end: u32,
    ty: Type,
    modifiers: u32,
}

#[derive(Serialize)]
struct Tokens {
    data: Vec<u32>,
}

pub fn tokens(context: &mut Context, message: &Message) -> Answer {
    let about: AboutDocument = message.params()?;
    let file = context.open(&about.text_document.uri)?;
    let (text, lines) = (file.document.text(), file.lines());
    let mut tokens: Vec<Token> = file.snapshot.tokens(file.id).iter().map(of_name).collect();
    if !file.capabilities.has_grammar && text.len() <= sno_syntax::MAX_SOURCE_BYTES {
        tokens = around(tokens, lexical(text));
    }
    let wanted = about.offsets(&lines);
    let pieces = tokens.into_iter().flat_map(|token| by_line(token, text));
    let pieces = pieces.filter(|it| it.start < wanted.end && wanted.start < it.end);
    let data = encoded(pieces.take(MAX_TOKENS), &lines);
    answer(&Tokens { data })
}

fn of_name(name: &NameToken) -> Token {
    let ty = match name.kind {
        Kind::Module | Kind::File => Type::Namespace,
        Kind::Alias | Kind::Impl => Type::Named,
        Kind::DataType if name.is_library => Type::Named,
        Kind::DataType => Type::Enum,
        Kind::Trait => Type::Interface,
        Kind::TypeVariable => Type::Generic,
        Kind::Parameter => Type::Parameter,
        Kind::Value | Kind::Local => Type::Variable,
        Kind::Field => Type::Property,
        Kind::Constructor => Type::EnumMember,
        Kind::Function | Kind::LocalFunction | Kind::BuiltIn | Kind::Test => Type::Function,
        Kind::Method => Type::Method,
    };
    let flags = [name.is_declaration, name.is_library, name.is_rule];
    Token {
        start: name.span.start,
        end: name.span.end,
        ty,
        modifiers: (0..)
            .zip(flags)
            .map(|(bit, is_set)| u32::from(is_set) << bit)
            .sum(),
    }
}

/// Keywords, literals, operators and comments, in source order.
fn lexical(text: &str) -> Vec<Token> {
    let lexed = sno_syntax::lex(text);
    let token = |start, end, ty| Token {
        start,
        end,
        ty,
        modifiers: 0,
    };
    let mut all = Vec::new();
    for lexeme in &lexed.tokens {
        use Lexeme::{Arrow, Backslash, Bar, Equals, LeftArrow, Op, Question};
        use Lexeme::{Case, False, Lower, Of, True};
        use Lexeme::{Char, Float, Format, Int, Str, StrClose, StrMiddle, StrOpen};
        let word = text.get(lexeme.start as usize..lexeme.end as usize);
        let ty = match lexeme.kind {
            Int | Float => Type::Number,
            Char | Str | StrOpen | StrMiddle | StrClose | Format => Type::String,
            True | False | Case | Of => Type::Keyword,
            kind if kind.is_reserved() => Type::Keyword,
            // Where one of these is a name, the name's token takes its place.
            Lower if matches!(word, Some("requires" | "ensures" | "export" | "as")) => {
                Type::Keyword
            }
            Op(_) | Equals | Arrow | LeftArrow | Question | Backslash | Bar => Type::Operator,
            _ => continue,
        };
        all.push(token(lexeme.start, lexeme.end, ty));
    }
    all.extend(
        lexed
            .comments
            .iter()
            .map(|it| token(it.start, it.end, Type::Comment)),
    );
    all.sort_by_key(|token| token.start);
    all
}

/// The names, with as much of the other tokens as lies between them. A doctest's are in a comment.
fn around(names: Vec<Token>, others: Vec<Token>) -> Vec<Token> {
    let mut all: Vec<Token> = Vec::with_capacity(names.len() + others.len());
    let add_rest = |all: &mut Vec<Token>, other: Token, end: u32| {
        let start = other.start.max(all.last().map_or(0, |last| last.end));
        if start < end {
            all.push(Token {
                start,
                end,
                ..other
            });
        }
    };
    let mut names = names.into_iter().peekable();
    for other in others {
        while let Some(name) = names.next_if(|name| name.start < other.end) {
            add_rest(&mut all, other, name.start);
            all.push(name);
        }
        add_rest(&mut all, other, other.end);
    }
    all.extend(names);
    all
}

/// Few editors take a token of several lines.
fn by_line(token: Token, text: &str) -> impl Iterator<Item = Token> {
    let covered = text.get(token.start as usize..token.end as usize);
    let mut next = token.start;
    covered
        .unwrap_or_default()
        .split(['\n', '\r'])
        .filter_map(move |line| {
            let (start, end) = (next, next + line.len() as u32);
            next = end + 1;
            (start < end).then_some(Token {
                start,
                end,
                ..token
            })
        })
}

/// Five numbers each, of which the first two count from the token before.
fn encoded(tokens: impl Iterator<Item = Token>, lines: &Lines) -> Vec<u32> {
    let (mut data, mut before) = (Vec::new(), Position::default());
    for token in tokens {
        let (start, end) = (lines.position(token.start), lines.position(token.end));
        if start.line != before.line {
            before.character = 0;
        }
        data.extend([
            start.line - before.line,
            start.character - before.character,
            end.character - start.character,
            token.ty as u32,
            token.modifiers,
        ]);
        before = start;
    }
    data
}
