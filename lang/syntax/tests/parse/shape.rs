//! Writes a tree with all its grouping explicit, so that a test can state it in one line.

use sno_syntax::ast::*;

fn join<T>(items: &[T], separator: &str, show: impl Fn(&T) -> String) -> String {
    items.iter().map(show).collect::<Vec<_>>().join(separator)
}

fn spaced<T>(items: &[T], show: impl Fn(&T) -> String) -> String {
    join(items, "", |item| format!(" {}", show(item)))
}

fn fields<T>(fields: &[Field<T>], show: fn(&T) -> String) -> String {
    join(fields, ", ", |field| {
        format!("{}={}", field.label.name, show(&field.value))
    })
}

pub fn decls(all: &[Decl]) -> String {
    join(all, " | ", |decl| match decl {
        Decl::Import(import) => format!("import {}", import.path),
        Decl::Use(Use {
            module,
            names: None,
            ..
        }) => format!("use {} *", module.name),
        Decl::Use(Use {
            module,
            names: Some(names),
            ..
        }) => format!("use {}{}", module.name, spaced(names, name)),
        Decl::Export(line) => format!("export{}", spaced(&line.names, name)),
        Decl::Alias(alias) => format!(
            "alias {}{} {}",
            alias.name.name,
            spaced(&alias.params, name),
            ty(&alias.ty)
        ),
        Decl::Data(data) => {
            let variant = |variant: &Variant| {
                format!("<{}{}>", variant.name.name, spaced(&variant.fields, ty))
            };
            format!(
                "data {}{}{}{}",
                data.name.name,
                spaced(&data.params, name),
                spaced(&data.variants, variant),
                spaced(&data.derives, name)
            )
        }
        Decl::Function(it) => function(it),
        Decl::Mod(module) => format!("mod {} <{}>", module.name.name, decls(&module.decls)),
        Decl::Trait(it) => format!(
            "trait {} {} <{}>",
            it.name.name,
            it.param.name,
            join(&it.methods, " | ", function)
        ),
        Decl::Impl(it) => format!(
            "impl {} {}{} <{}>",
            it.trait_name.name,
            ty(&it.ty),
            spaced(&it.constraints, constraint),
            join(&it.methods, " | ", function)
        ),
        Decl::Test(Test {
            name,
            prop: None,
            body,
            ..
        }) => format!("test {name} {}", expr(body)),
        Decl::Test(Test {
            name: title,
            prop: Some(prop),
            body,
            ..
        }) => {
            format!(
                "prop {title}{} {}{}",
                spaced(&prop.vars, name),
                expr(body),
                spaced(prop.when.as_slice(), expr)
            )
        }
        Decl::Doctest(it) => format!(
            "doctest {:?} {} {:?}",
            it.subject,
            expr(&it.expr),
            it.expected
        ),
    })
}

fn name(ident: &Ident) -> String {
    ident.name.to_string()
}

fn constraint(constraint: &Constraint) -> String {
    format!("?{} {}", constraint.trait_name.name, ty(&constraint.ty))
}

fn function(function: &Function) -> String {
    let signature =
        |it: &Signature| format!(": {}{}", ty(&it.ty), spaced(&it.constraints, constraint));
    format!(
        "{}{}{}{}{}{}",
        if function.is_async { "async " } else { "" },
        function.name.name,
        spaced(function.signature.as_slice(), signature),
        spaced(&function.contracts, |it| format!(
            "{:?} {}",
            it.kind,
            expr(&it.condition)
        )),
        join(&function.equations, ",", |it| format!(
            "{} = {}",
            spaced(&it.params, pattern),
            expr(&it.body)
        )),
        if function.broken { " broken" } else { "" },
    )
}

fn qualified(module: Option<&Ident>, member: &Ident) -> String {
    match module {
        Some(module) => format!("{}::{}", module.name, member.name),
        None => member.name.to_string(),
    }
}

fn ty(it: &Type) -> String {
    match &it.kind {
        TypeKind::Var(var) => name(var),
        TypeKind::Named { module, name, args } if args.is_empty() => {
            qualified(module.as_deref(), name)
        }
        TypeKind::Named { module, name, args } => format!(
            "({}{})",
            qualified(module.as_deref(), name),
            spaced(args, ty)
        ),
        TypeKind::Unit => "()".into(),
        TypeKind::List(element) => format!("[{}]", ty(element)),
        TypeKind::Tuple(parts) => format!("({})", join(parts, ", ", ty)),
        TypeKind::Record { fields: all, rest } => {
            format!("{{{}{}}}", fields(all, ty), spaced(rest.as_slice(), name))
        }
        TypeKind::Function {
            param,
            result,
            linear,
        } => format!(
            "({} {} {})",
            ty(param),
            if *linear { "-o" } else { "->" },
            ty(result)
        ),
        TypeKind::Error => "error".into(),
    }
}

fn literal(it: &Literal) -> String {
    match it {
        Literal::Int(value) => value.to_string(),
        Literal::Float(value) => format!("{value:?}"),
        Literal::Bool(value) => value.to_string(),
        Literal::Char(value) => format!("{value:?}"),
        Literal::String(value) => format!("{value:?}"),
        Literal::Unit => "()".into(),
    }
}

fn pattern(it: &Pattern) -> String {
    match &it.kind {
        PatternKind::Wildcard => "_".into(),
        PatternKind::Var(var) => name(var),
        PatternKind::Literal(value) => literal(value),
        PatternKind::Constructor { module, name, args } if args.is_empty() => {
            qualified(module.as_deref(), name)
        }
        PatternKind::Constructor { module, name, args } => {
            format!(
                "({}{})",
                qualified(module.as_deref(), name),
                spaced(args, pattern)
            )
        }
        PatternKind::List(items) => format!("[{}]", join(items, " ", pattern)),
        PatternKind::Cons { head, tail } => format!("({}:{})", pattern(head), pattern(tail)),
        PatternKind::Tuple(parts) => format!("({})", join(parts, ", ", pattern)),
        PatternKind::Alternatives(options) => format!("({})", join(options, " | ", pattern)),
        PatternKind::Record(all) => format!("{{{}}}", fields(all, pattern)),
        PatternKind::Error(names) => format!("error{}", spaced(names, name)),
    }
}

fn stmt(it: &Stmt) -> String {
    match it {
        Stmt::Let {
            pattern: bound,
            signature,
            value,
        } => {
            format!(
                "{}{} = {}",
                pattern(bound),
                spaced(signature.as_slice(), |it| format!(": {}", ty(&it.ty))),
                expr(value)
            )
        }
        Stmt::Bind {
            pattern: bound,
            value,
        } => format!("{} <- {}", pattern(bound), expr(value)),
        Stmt::Function(it) => function(it),
        Stmt::Expr(it) => expr(it),
    }
}

fn qualifier(it: &Qualifier) -> String {
    match it {
        Qualifier::Generator {
            pattern: bound,
            list,
        } => format!("{} <- {}", pattern(bound), expr(list)),
        Qualifier::Guard(test) => expr(test),
    }
}

pub fn expr(it: &Expr) -> String {
    let part = |part: &StringPart| match part {
        StringPart::Text(text) => format!("{text:?}"),
        StringPart::Expr(it) => expr(it),
        StringPart::Formatted(it) if it.cons.is_some() => {
            format!("(maybe-format {})", expr(&it.value))
        }
        StringPart::Formatted(it) => format!("(format {})", expr(&it.value)),
    };
    match &it.kind {
        ExprKind::Literal(value) => literal(value),
        ExprKind::Interpolation(parts) => format!("(text{})", spaced(parts, part)),
        ExprKind::Var(ident) | ExprKind::Constructor(ident) => name(ident),
        ExprKind::Qualified { module, name } => format!("{}::{}", module.name, name.name),
        ExprKind::Operator(op) => format!("({})", op.symbol()),
        ExprKind::Apply { function, args } => format!("({}{})", expr(function), spaced(args, expr)),
        ExprKind::Binary {
            op, left, right, ..
        } => format!("({} {} {})", expr(left), op.symbol(), expr(right)),
        ExprKind::Negate(operand) => format!("(neg {})", expr(operand)),
        ExprKind::If { test, yes, no } => format!("(if {} {} {})", expr(test), expr(yes), expr(no)),
        ExprKind::Case { subject, arms } => {
            format!(
                "(case {}{})",
                expr(subject),
                spaced(arms, |arm| format!(
                    "<{}{} {}>",
                    pattern(&arm.pattern),
                    spaced(arm.guard.as_slice(), |guard| format!(
                        "when {}",
                        expr(guard)
                    )),
                    expr(&arm.body)
                ))
            )
        }
        ExprKind::Lambda { params, body } => {
            format!("(\\{} -> {})", join(params, " ", pattern), expr(body))
        }
        ExprKind::Block { stmts, value } => {
            format!("{{{}; {}}}", join(stmts, "; ", stmt), expr(value))
        }
        ExprKind::List(items) => format!("[{}]", join(items, " ", expr)),
        ExprKind::Range { from, to } => format!("[{}..{}]", expr(from), expr(to)),
        ExprKind::Comprehension {
            element,
            qualifiers,
        } => format!(
            "[{} | {}]",
            expr(element),
            join(qualifiers, ", ", qualifier)
        ),
        ExprKind::Tuple(parts) => format!("({})", join(parts, ", ", expr)),
        ExprKind::Annotated {
            value,
            ty: of,
            cons,
        } => {
            let mark = if cons.is_some() {
                "maybe-typed"
            } else {
                "typed"
            };
            format!("({mark} {} {})", expr(value), ty(of))
        }
        ExprKind::Hole => "_".into(),
        ExprKind::Record(all) => format!("{{{}}}", fields(all, expr)),
        ExprKind::Update { base, fields: all } => {
            format!("{{{} with {}}}", expr(base), fields(all, expr))
        }
        ExprKind::Field { record, label } => format!("{}.{}", expr(record), label.name),
        ExprKind::Scope(body) => format!("(scope {})", expr(body)),
        ExprKind::Spawn(call) => format!("(spawn! {})", expr(call)),
        ExprKind::Await(task) => format!("(await! {})", expr(task)),
        ExprKind::Error => "error".into(),
    }
}
