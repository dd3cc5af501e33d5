//! Declarations: those of a module, and those after `let` and `where`.

use super::lexer::Kind;
use super::{Grouping, Parser};
use crate::ast::{
    Binding, Clause, ExprKind, Flow, Import, Instance, Method, Pattern, PatternKind, Row, Selector,
    Signature, Span, TypeExpr,
};
use crate::refusal::{Refusal, Refused};

enum Declaration {
    Signature(Vec<String>, Signature),
    Equation(Pattern, Clause),
    Row(Row),
    /// It is already in the module.
    Recorded,
}

impl Parser<'_> {
    /// Notes the records and the fixities, which may be used above their declarations.
    pub(super) fn survey(&mut self) {
        for start in 0..self.tokens.len() {
            (self.at, self.indent) = (start + 1, self.tokens[start].column);
            let grouping = match self.tokens[start].text {
                "data" | "newtype" => {
                    let data = self.attempt(Self::data);
                    self.declared.datas.extend(data);
                    continue;
                }
                "infixl" => Grouping::Left,
                "infixr" => Grouping::Right,
                "infix" => Grouping::Neither,
                _ => continue,
            };
            let precedence = self.advance().parse().unwrap_or(9_u8).min(9);
            while let Some((name, length)) = self.next_operator() {
                self.declared.fixities.insert(name, (precedence, grouping));
                self.at += length;
                self.eat(",");
            }
        }
        (self.at, self.indent) = (0, 0);
    }

    pub(super) fn top_level(&mut self) -> Refused<()> {
        if self.eat("module") {
            while !self.eat("where") && self.at < self.tokens.len() {
                self.advance();
            }
        }
        let declarations = self.block(|parser| {
            let start = parser.span();
            let declaration = parser.top_declaration()?;
            if !matches!(declaration, Declaration::Signature(..)) {
                // A comment after the item, on its last line, belongs to it.
                let span = parser.since(start);
                let rest = parser.text[span.end..].find('\n');
                let end = rest.map_or(parser.text.len(), |length| span.end + length);
                parser.module.items.push(Span { end, ..span });
            }
            Ok(declaration)
        })?;
        if self.at < self.tokens.len() {
            return self.unexpected();
        }
        if self.is_library {
            self.module.methods = self.methods(declarations)?;
            return Ok(());
        }
        for binding in self.grouped(declarations)? {
            if binding.name().is_some() {
                self.module.bindings.push(binding);
            } else {
                self.split_pattern_binding(binding);
            }
        }
        Ok(())
    }

    /// The top level binds only names, so each name of a pattern gets a binding of its own.
    fn split_pattern_binding(&mut self, mut whole: Binding) {
        let (span, pattern) = (whole.span, whole.target.clone());
        let whole_name = format!("parts#{}", whole.id);
        whole.target = self.pattern_of(span, PatternKind::Name(whole_name.clone()));
        self.module.bindings.push(whole);
        for name in pattern.names() {
            let arm = Clause::plain(vec![pattern.clone()], self.name_of(span, name));
            let kind = ExprKind::Case(Box::new(self.name_of(span, &whole_name)), vec![arm]);
            let binding = Binding {
                id: self.id(),
                span,
                target: self.pattern_of(span, PatternKind::Name(name.to_owned())),
                clauses: vec![Clause::plain(Vec::new(), self.expr_of(span, kind))],
                signature: None,
            };
            self.module.bindings.push(binding);
        }
    }

    fn top_declaration(&mut self) -> Refused<Declaration> {
        if self.eat("import") {
            let import = self.import()?;
            self.module.imports.push(import);
        } else if self.eat("data") || self.eat("newtype") {
            let data = self.data()?;
            self.module.datas.push(data);
        } else if self.eat("type") {
            let alias = self.alias()?;
            self.module.aliases.push(alias);
        } else if self.eat("class") {
            self.class()?;
        } else if self.eat("instance") {
            let (class, head) = self.class_head()?;
            let mut bindings = Vec::new();
            if self.eat("where") {
                bindings = self.bindings()?;
            }
            self.module.instances.push(Instance {
                class,
                head,
                bindings,
                is_derived: false,
            });
        } else if self.is_library && self.eat("@") {
            return Ok(Declaration::Row(self.row()?));
        } else {
            return self.declaration();
        }
        Ok(Declaration::Recorded)
    }

    fn import(&mut self) -> Refused<Import> {
        let is_qualified = self.eat("qualified");
        let module = self.word(Kind::Upper)?;
        let is_qualified = self.eat("qualified") || is_qualified;
        let mut alias = None;
        if self.eat("as") {
            alias = Some(self.word(Kind::Upper)?);
        }
        let is_hiding = self.eat("hiding");
        let mut names = None;
        while self.peek().kind != Kind::End && !self.is(";") {
            let name = self.advance().to_owned();
            names.get_or_insert_with(Vec::new).push(name);
        }
        Ok(Import {
            module,
            alias,
            is_qualified,
            is_hiding,
            names,
        })
    }

    /// The class, and its argument under the context.
    fn class_head(&mut self) -> Refused<(String, Signature)> {
        let mut head = self.signature()?;
        let (TypeExpr::Name(class), args) = head.ty.as_call() else {
            return self.unexpected();
        };
        let [arg] = args.as_slice() else {
            return self.unexpected();
        };
        let class = class.clone();
        head.ty = (*arg).clone();
        Ok((class, head))
    }

    fn class(&mut self) -> Refused<()> {
        let (class, head) = self.class_head()?;
        let TypeExpr::Variable(variable) = head.ty else {
            return self.unexpected();
        };
        if self.eat("where") {
            let declarations = self.block(Self::declaration)?;
            for mut method in self.methods(declarations)? {
                method
                    .signature
                    .context
                    .insert(0, (class.clone(), variable.clone()));
                self.module.methods.push(method);
            }
        }
        Ok(())
    }

    /// Each signature, with the rows under it and the equations of its name.
    fn methods(&mut self, declarations: Vec<Declaration>) -> Refused<Vec<Method>> {
        let (mut methods, mut equations) = (Vec::<Method>::new(), Vec::new());
        for declaration in declarations {
            match (declaration, methods.last_mut()) {
                (Declaration::Signature(names, signature), _) => {
                    methods.extend(names.into_iter().map(|name| Method {
                        name,
                        signature: signature.clone(),
                        rows: Vec::new(),
                        default: None,
                    }));
                }
                (Declaration::Row(row), Some(method)) => method.rows.push(row),
                (other, _) => equations.push(other),
            }
        }
        for binding in self.grouped(equations)? {
            let is_own = |method: &&mut Method| Some(method.name.as_str()) == binding.name();
            let Some(method) = methods.iter_mut().find(is_own) else {
                return Err(Refusal::not_haskell(binding.span, "This is not a method"));
            };
            method.default = Some(binding);
        }
        Ok(methods)
    }

    /// After the library's `@`.
    fn row(&mut self) -> Refused<Row> {
        let selector = if self.peek().kind == Kind::Lower {
            match self.advance() {
                "lazy" => Selector::Lazy,
                "nan" => Selector::Nan,
                "always" => Selector::Stream(Flow::Always),
                "any" => Selector::Stream(Flow::IfAny),
                "all" => Selector::Stream(Flow::IfAll),
                "cuts" => Selector::Stream(Flow::Cuts),
                "long" => Selector::Stream(Flow::Long),
                _ => return self.unexpected(),
            }
        } else {
            Selector::Types(self.separated("|", |parser| {
                let mut names = Vec::new();
                while parser.peek().kind == Kind::Upper || parser.is("_") {
                    let name = match parser.advance() {
                        "List" => "[]",
                        "Function" => "->",
                        "Pair" => "(,)",
                        name => name,
                    };
                    names.push(name.to_owned());
                }
                Ok(names)
            })?)
        };
        self.expect("=")?;
        Ok(Row {
            selector,
            template: self.expr()?,
        })
    }

    pub(super) fn bindings(&mut self) -> Refused<Vec<Binding>> {
        let declarations = self.block(Self::declaration)?;
        self.grouped(declarations)
    }

    /// A name, or an operator in parentheses.
    fn defined_name(&mut self) -> Refused<String> {
        if self.eat("(") {
            let name = self.word(Kind::Operator)?;
            self.expect(")")?;
            return Ok(name);
        }
        self.word(Kind::Lower)
    }

    fn declaration(&mut self) -> Refused<Declaration> {
        if self.peek().text.starts_with("infix") && self.peek().kind == Kind::Reserved {
            while self.peek().kind != Kind::End {
                self.advance();
            }
            return Ok(Declaration::Recorded);
        }
        let signed = self.attempt(|parser| {
            let names = parser.separated(",", Self::defined_name)?;
            parser.expect("::")?;
            Ok(names)
        });
        if let Some(names) = signed {
            return Ok(Declaration::Signature(names, self.signature()?));
        }
        let start = self.span();
        let prefix = self.attempt(|parser| {
            let (name, span) = (parser.defined_name()?, parser.since(start));
            let patterns = parser.pattern_atoms()?;
            if !parser.is("=") && !parser.is("|") {
                return parser.unexpected();
            }
            Ok((parser.pattern_of(span, PatternKind::Name(name)), patterns))
        });
        let (target, patterns) = match prefix {
            Some(found) => found,
            None => self.infix_or_pattern()?,
        };
        Ok(Declaration::Equation(target, self.clause(patterns, "=")?))
    }

    /// The left side of `a <+> b = ...` or of `(a, b) = ...`.
    fn infix_or_pattern(&mut self) -> Refused<(Pattern, Vec<Pattern>)> {
        let left = self.pattern()?;
        let Some((name, length)) = self.next_operator() else {
            return Ok((left, Vec::new()));
        };
        let target = self.pattern_of(self.span(), PatternKind::Name(name));
        self.at += length;
        Ok((target, vec![left, self.pattern()?]))
    }

    /// Joins the equations of each function, and gives it its signature.
    fn grouped(&mut self, declarations: Vec<Declaration>) -> Refused<Vec<Binding>> {
        let (mut bindings, mut signatures) = (Vec::<Binding>::new(), Vec::new());
        for declaration in declarations {
            let (target, clause) = match declaration {
                Declaration::Equation(target, clause) => (target, clause),
                Declaration::Signature(names, signature) => {
                    signatures.extend(names.into_iter().map(|name| (name, signature.clone())));
                    continue;
                }
                Declaration::Row(_) | Declaration::Recorded => continue,
            };
            let (arity, names) = (clause.patterns.len(), target.names());
            if let Some(last) = bindings.last_mut()
                && arity > 0
                && last.arity() == arity
                && last.target.names() == names
            {
                self.check_depth(last.clauses.len())?;
                last.clauses.push(clause);
                continue;
            }
            self.check_depth(bindings.len())?;
            let mut earlier = bindings.iter().flat_map(|binding| binding.target.names());
            if earlier.any(|name| names.contains(&name)) {
                return Err(Refusal::not_haskell(
                    target.span,
                    "This name is defined twice",
                ));
            }
            bindings.push(Binding {
                id: self.id(),
                span: target.span,
                target,
                clauses: vec![clause],
                signature: None,
            });
        }
        for (name, signature) in signatures {
            let Some(binding) = bindings.iter_mut().find(|it| it.name() == Some(&name)) else {
                let message = format!("`{name}` has a signature and no equation of its own");
                return Err(Refusal::not_haskell(signature.span, message));
            };
            binding.signature = Some(signature);
        }
        Ok(bindings)
    }
}
