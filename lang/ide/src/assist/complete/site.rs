//! What sort of name can stand at the cursor. The tokens tell, since the text seldom parses.

use sno_syntax::token::{Kind, binding_sign};

use crate::assist::code::Code;

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Wanted {
    /// A new name, or only a keyword.
    Nothing,
    /// The start of a declaration.
    Definition,
    /// The start of an equation in an `impl` of this trait.
    Method(String),
    Value,
    /// After a `:` that may be a cons, an annotation or a local's signature.
    ValueOrType,
    Pattern,
    Type,
    Trait,
    Derivable,
    Module,
    /// In the brackets of a `use` of this module.
    Used(String),
    Exported,
    /// After `record.`
    Field,
    /// In the braces of a record pattern.
    PatternLabel,
    /// In the braces of a record.
    Label,
    /// In `{...record, }`
    UpdatedLabel,
}

pub(super) struct Site {
    pub wanted: Wanted,
    /// The `Module` of `Module.name`.
    pub module: Option<String>,
    pub keywords: Vec<&'static str>,
    /// The names that the brackets around the cursor list already.
    pub listed: Vec<String>,
    /// At the start of an arm, how many bytes earlier the name starts that gives what is matched.
    pub subject: Option<u32>,
}

const DECLARATION_KEYWORDS: [&str; 7] = ["async fn", "impl", "mod", "test", "trait", "type", "use"];

/// The declaration around the cursor.
struct Reader<'c> {
    code: &'c Code<'c>,
    first: usize,
    /// The cursor's name, or the module's before it.
    at: usize,
    keywords: Vec<&'static str>,
}

impl Site {
    pub fn at(code: &Code, index: usize) -> Site {
        let mut site = Site {
            wanted: Wanted::Nothing,
            module: None,
            keywords: Vec::new(),
            listed: Vec::new(),
            subject: None,
        };
        let mut at = index;
        if code.kind_before(index) == Kind::Dot {
            if index < 2 || !code.follows_dot(index) {
                return site;
            }
            match code.kind(index - 2) {
                Kind::Upper => (site.module, at) = (Some(code.word(index - 2).into()), index - 2),
                Kind::Lower | Kind::CloseParen | Kind::CloseBrace => site.wanted = Wanted::Field,
                // A reserved word can be a label.
                kind if kind.is_reserved() => site.wanted = Wanted::Field,
                _ => {}
            }
            if site.module.is_none() {
                return site;
            }
        }
        let (first, heading) = code.declaration(at);
        let mut reader = Reader {
            code,
            first,
            at,
            keywords: Vec::new(),
        };
        site.wanted = if code.is_doctest {
            reader.in_expression()
        } else {
            reader.in_declaration(heading)
        };
        if site.module.is_none() {
            site.listed = reader.listed(&site.wanted);
            site.subject = reader.subject();
            site.keywords = reader.keywords;
        }
        site
    }
}

impl Reader<'_> {
    /// Whether such a token comes earlier in the declaration, outside all closed brackets.
    fn follows(&self, kind: Kind) -> bool {
        let mut earlier = self.code.back(self.first, self.at);
        earlier.any(|it| self.code.kind(it) == kind)
    }

    fn before(&self) -> Kind {
        self.code.kind_before(self.at)
    }

    fn opener(&self) -> Option<usize> {
        self.code.opener(self.first, self.at)
    }

    fn only(&mut self, keywords: &[&'static str]) -> Wanted {
        self.keywords.extend(keywords);
        Wanted::Nothing
    }

    fn in_declaration(&mut self, heading: Option<usize>) -> Wanted {
        let (code, first, at) = (self.code, self.first, self.at);
        if at == first {
            return self.at_start(heading);
        }
        let is_second = at == first + 1;
        match code.kind(first) {
            Kind::Import if self.before() == Kind::Str => self.only(&["as"]),
            Kind::Use if is_second => Wanted::Module,
            Kind::Use if self.opener().is_some() => Wanted::Used(code.word(first + 1).into()),
            Kind::Impl if is_second => Wanted::Trait,
            Kind::Impl => self.in_type(),
            Kind::Trait if self.follows(Kind::Question) => self.in_type(),
            Kind::Type | Kind::Upper if self.follows(Kind::Equals) => self.in_data(),
            Kind::Test if self.follows(Kind::Prop) && !self.follows(Kind::Arrow) => Wanted::Nothing,
            Kind::Test if self.follows(Kind::Equals) => {
                if code.kind_before(at) == Kind::Equals && at == first + 3 {
                    self.keywords.push("prop");
                } else if self.follows(Kind::Prop) && self.before().ends_atom() {
                    self.keywords.push("when");
                }
                self.in_expression()
            }
            Kind::Lower if code.kind(first + 1) == Kind::COLON => self.in_signature(),
            Kind::Lower if self.is_in_body() => self.in_expression(),
            Kind::Lower => match code.word(first) {
                "export" if self.opener() == Some(first + 1) => Wanted::Exported,
                "async" if is_second => self.only(&["fn"]),
                "async" if at == first + 2 => Wanted::Definition,
                _ => self.in_pattern(),
            },
            _ => Wanted::Nothing,
        }
    }

    fn at_start(&mut self, heading: Option<usize>) -> Wanted {
        match heading.map(|it| (self.code.kind(it), it)) {
            Some((Kind::Impl, heading)) => {
                return Wanted::Method(self.code.word(heading + 1).into());
            }
            Some((Kind::Trait, _)) => return Wanted::Nothing,
            Some(_) => {}
            None => self.keywords.extend(["import", "export"]),
        }
        self.keywords.extend(DECLARATION_KEYWORDS);
        Wanted::Definition
    }

    /// Whether the `=` of the equation has come. One in a record pattern is not it.
    fn is_in_body(&self) -> bool {
        let mut is_after_sign = false;
        for index in self.code.back(self.first, self.at) {
            match self.code.kind(index) {
                Kind::Equals => is_after_sign = true,
                Kind::OpenBrace => is_after_sign = false,
                _ => {}
            }
        }
        is_after_sign
    }

    fn in_data(&mut self) -> Wanted {
        if self.follows(Kind::Derive) {
            return Wanted::Derivable;
        }
        if self.opener().is_some() {
            return self.in_type();
        }
        match self.before() {
            Kind::Bar => return Wanted::Nothing,
            Kind::Equals if self.code.kind(self.first) == Kind::Upper => return Wanted::Nothing,
            before if before.ends_atom() => self.keywords.push("derive"),
            _ => {}
        }
        Wanted::Type
    }

    fn in_signature(&mut self) -> Wanted {
        let code = self.code;
        let is_clause =
            |index: usize| matches!(code.word(index), "requires" | "ensures" | "ensure");
        let is_in_contract = code.back(self.first + 2, self.at).any(is_clause);
        let starts_line = code.tokens[self.at].starts_line;
        if starts_line && self.before().ends_atom() && self.opener().is_none() {
            return self.only(&["requires", "ensures"]);
        }
        if is_in_contract {
            self.in_expression()
        } else {
            self.in_type()
        }
    }

    fn in_type(&mut self) -> Wanted {
        if self.is_at_label() {
            return Wanted::Nothing;
        }
        match self.before() {
            Kind::Question => Wanted::Trait,
            Kind::Comma if self.opener().is_none() => Wanted::Trait,
            _ => Wanted::Type,
        }
    }

    fn in_pattern(&mut self) -> Wanted {
        if self.is_at_label() {
            Wanted::PatternLabel
        } else {
            Wanted::Pattern
        }
    }

    fn is_at_label(&self) -> bool {
        let opens_record = |opener: usize| {
            self.code.kind(opener) == Kind::OpenBrace
                && self.code.kind_before(opener) != Kind::Scope
        };
        matches!(self.before(), Kind::OpenBrace | Kind::Comma)
            && self.opener().is_some_and(opens_record)
    }

    fn in_expression(&mut self) -> Wanted {
        let (code, at) = (self.code, self.at);
        if self.arms_of().is_some() {
            if self.before().ends_atom() && !code.tokens[at].starts_line && self.opener().is_none()
            {
                self.keywords.push("when");
            }
            return self.in_pattern();
        }
        if self.is_in_lambda_head() || self.is_left_of_binding() {
            return self.in_pattern();
        }
        if self.is_at_label() {
            return code
                .record_update(at)
                .map_or(Wanted::Label, |_| Wanted::UpdatedLabel);
        }
        self.keywords.extend(["true", "false"]);
        if code.tokens[at].starts_line || !self.before().ends_atom() {
            self.keywords.extend(["case", "scope", "spawn"]);
        } else if self.lacks_of() {
            self.keywords.push("of");
        }
        if self.may_be_type() {
            Wanted::ValueOrType
        } else {
            Wanted::Value
        }
    }

    /// The last token before the cursor, on its line, that cannot be part of a pattern.
    fn before_pattern(&self) -> Option<usize> {
        let code = self.code;
        let mut earlier = code.back(code.line_start(self.at), self.at);
        earlier.find(|index| match code.kind(*index) {
            Kind::Lower => code.word(*index) == "of",
            Kind::Equals => code.kind_before(index.saturating_sub(1)) != Kind::OpenBrace,
            Kind::StrOpen => true,
            Kind::COLON | Kind::MINUS | Kind::Comma | Kind::Bar | Kind::Dot => false,
            kind => !kind.starts_atom() && !kind.closes(),
        })
    }

    fn is_in_lambda_head(&self) -> bool {
        self.before_pattern()
            .is_some_and(|it| self.code.kind(it) == Kind::Backslash)
    }

    /// In the pattern of an arm, the `of` before the arms.
    fn arms_of(&self) -> Option<usize> {
        let code = self.code;
        let is_of = |of: usize| {
            let mut earlier = code.back(self.first, of);
            code.word(of) == "of" && earlier.any(|it| code.word(it) == "case")
        };
        if let Some(index) = self.before_pattern() {
            return Some(index).filter(|it| is_of(*it));
        }
        // The first line at this indent comes straight after the `of`.
        let mut first_arm = code.line_start(self.at);
        let column = code.tokens[first_arm].col;
        if code.kind(first_arm) == Kind::COLON {
            return None;
        }
        for index in (self.first..first_arm).rev() {
            let token = code.tokens[index];
            if token.starts_line && token.col < column {
                break;
            }
            if token.starts_line && token.col == column {
                first_arm = index;
            }
        }
        first_arm.checked_sub(1).filter(|it| is_of(*it))
    }

    fn subject(&self) -> Option<u32> {
        let code = self.code;
        if !code.tokens[self.at].starts_line && self.before() != Kind::Bar {
            return None;
        }
        let mut earlier = code.back(self.first, self.arms_of()?);
        let mut name = earlier.find(|it| code.word(*it) == "case")? + 1;
        while code.kind(name + 1) == Kind::Dot {
            name += 2;
        }
        code.tokens[self.at]
            .start
            .checked_sub(code.tokens.get(name)?.start)
    }

    /// Whether the `=` or `<-` of a binding or a generator is yet to come.
    fn is_left_of_binding(&self) -> bool {
        let code = self.code;
        let line = code.line_start(self.at);
        let sign_after = |start| binding_sign(&code.tokens, start).filter(|sign| *sign > self.at);
        if sign_after(line).is_some() && !self.is_at_label() {
            return true;
        }
        let mut earlier = code.back(line, self.at);
        let separator = earlier.find(|it| matches!(code.kind(*it), Kind::Bar | Kind::Comma));
        let sign = separator.and_then(|it| sign_after(it + 1));
        sign.is_some_and(|sign| code.kind(sign) == Kind::LeftArrow)
    }

    fn lacks_of(&self) -> bool {
        let code = self.code;
        let mut words = (code.back(code.line_start(self.at), self.at)).map(|it| code.word(it));
        words.find(|word| matches!(*word, "case" | "of")) == Some("case")
    }

    fn may_be_type(&self) -> bool {
        let code = self.code;
        let line = code.line_start(self.at);
        if code.kind(line) == Kind::Lower && code.kind(line + 1) == Kind::COLON && line < self.at {
            return true;
        }
        // Those on the way out that no `?` has taken.
        let mut colons = 0_u32;
        for index in code.back(self.first, self.at) {
            match code.kind(index) {
                Kind::COLON if code.tokens[index + 1].spaced => colons += 1,
                Kind::Question => colons = colons.saturating_sub(1),
                Kind::OpenParen if colons > 0 => return true,
                Kind::Equals => return false,
                _ => {}
            }
        }
        false
    }

    fn listed(&self, wanted: &Wanted) -> Vec<String> {
        let code = self.code;
        let is_label = match wanted {
            Wanted::Used(_) | Wanted::Exported | Wanted::Derivable => false,
            Wanted::Label | Wanted::UpdatedLabel | Wanted::PatternLabel => true,
            _ => return Vec::new(),
        };
        let Some(opener) = self.opener() else {
            return Vec::new();
        };
        let closer = code.tokens[opener].partner;
        let inside = code.back(opener + 1, closer.map_or(self.at, |it| it as usize));
        let names = inside.filter(|it| {
            !is_label || matches!(code.kind_before(*it), Kind::Comma | Kind::OpenBrace)
        });
        names.map(|it| code.word(it).to_owned()).collect()
    }
}
