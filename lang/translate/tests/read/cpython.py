"""Writes CPython's tree of each program on standard input as render.rs writes ours, one to a line."""

import ast
import struct
import sys
from collections.abc import Iterable, Sequence
from functools import reduce
from itertools import accumulate

OPERATORS = {
    "Mult": "Mul",
    "LShift": "ShiftLeft",
    "RShift": "ShiftRight",
    "USub": "Minus",
    "UAdd": "Plus",
    "NotEq": "Ne",
    "LtE": "Le",
    "GtE": "Ge",
    "GeneratorExp": "Generator",
}
UNSUPPORTED = "unsupported"
BYTE_ORDER_MARK = "\ufeff".encode()


def form(head: str, *parts: str) -> str:
    return "(" + " ".join([head, *parts]) + ")"


def quote(text: str) -> str:
    letters = (c if " " <= c <= "~" and c not in '"<' else f"<{ord(c):x}>" for c in text)
    return '"' + "".join(letters) + '"'


def name_of(node: ast.AST) -> str:
    name = type(node).__name__
    return OPERATORS.get(name, name.removesuffix("Comp"))


class Render:
    def __init__(self, source: bytes) -> None:
        self.source = source
        lengths = [len(line) for line in source.splitlines(keepends=True)]
        self.line_starts = [0, 0, *accumulate(lengths)]
        if source.startswith(BYTE_ORDER_MARK):
            self.line_starts[1] = len(BYTE_ORDER_MARK)
        self.in_field = False
        self.in_annotation = False

    def start(self, node: ast.expr | ast.stmt) -> int:
        if isinstance(node, ast.FunctionDef) and node.decorator_list:
            return self.source.rindex(b"@", 0, self.start(node.decorator_list[0]))
        return self.line_starts[node.lineno] + node.col_offset

    def placed(self, text: str, node: ast.expr | ast.stmt, last: ast.stmt | None = None) -> str:
        if self.in_field or text == UNSUPPORTED:
            return text
        ending = last or node
        end = self.line_starts[ending.end_lineno or 0] + (ending.end_col_offset or 0)
        return f"{text}@{self.start(node)}:{end}"

    def block(self, block: Sequence[ast.stmt]) -> str:
        return "[" + " ".join(text for node in block for text in self.placed_statements(node)) + "]"

    def placed_statements(self, node: ast.stmt) -> list[str]:
        if isinstance(node, ast.If) and ast.unparse(node.test) == "__name__ == '__main__'":
            return [text for inner in node.body for text in self.placed_statements(inner)]
        return [self.placed(text, node) for text in self.statements(node)]

    def statements(self, node: ast.stmt) -> list[str]:
        match node:
            case ast.Pass() | ast.AnnAssign(value=None) | ast.ImportFrom(module="__future__"):
                return []
            case ast.Expr(ast.Constant(value)) if isinstance(value, str) or value is ...:
                return []
            case ast.Assign():
                return self.assignment(node)
            case ast.Delete(targets):
                return self.deletions(targets)
            case ast.Global(names) | ast.Nonlocal(names):
                return [form(name_of(node).lower(), name) for name in names]
            case ast.Import(aliases):
                paths = [a.name if a.asname else a.name.split(".")[0] for a in aliases]
                return [form("import", a.asname or path, path) for a, path in zip(aliases, paths, strict=True)]
            case ast.ImportFrom(module, aliases, 0):
                return [form("import", a.asname or a.name, f"{module}.{a.name}".removesuffix(".*")) for a in aliases]
        return [self.statement(node)]

    def assignment(self, node: ast.Assign) -> list[str]:
        value = self.expr(node.value)
        first, *others = node.targets
        if not others or all(isinstance(target, ast.Name) for target in node.targets):
            for target in reversed(others):
                value = self.placed(form(":=", self.expr(target), value), target, node)
            return [form("=", self.expr(first), value)]
        kept = []
        if not isinstance(node.value, ast.Constant):
            temporary = self.placed("$value", node.value)
            kept, value = [form("=", temporary, value)], temporary
        return kept + [form("=", self.expr(target), value) for target in node.targets]

    def deletions(self, targets: Sequence[ast.expr]) -> list[str]:
        texts = []
        for target in targets:
            if isinstance(target, ast.Tuple | ast.List):
                texts += self.deletions(target.elts)
            else:
                texts.append(form("del", self.expr(target)))
        return texts

    def statement(self, node: ast.stmt) -> str:
        match node:
            case ast.Expr(value):
                return form("do", self.expr(value))
            case ast.AnnAssign(target, _, assigned):
                return form("=", *self.exprs([target, assigned]))
            case ast.AugAssign(target, op, value) if not isinstance(op, ast.MatMult):
                return form(name_of(op) + "=", *self.exprs([target, value]))
            case ast.If(test, yes, no):
                return form("if", self.expr(test), self.block(yes), self.block(no))
            case ast.While(test, body, otherwise):
                return form("while", self.expr(test), self.block(body), "[]", self.block(otherwise))
            case ast.For(target, iterable, body, otherwise):
                return form("for", *self.exprs([target, iterable]), self.block(body), self.block(otherwise))
            case ast.Return(returned):
                return form("return", self.expr(returned))
            case ast.Break() | ast.Continue():
                return name_of(node).lower()
            case ast.Assert(test, message):
                return form("assert", *self.exprs([test, message]))
            case ast.Raise(ast.Call(exception, args)):
                return self.raised(exception, args)
            case ast.Raise(ast.expr() as exception):
                return self.raised(exception, [])
            case ast.FunctionDef(name, params, body, decorators):
                return self.function(name, params, self.block(body), *self.exprs(decorators))
        return UNSUPPORTED

    def raised(self, exception: ast.expr, args: Sequence[ast.expr]) -> str:
        match exception:
            case ast.Name(id=name) | ast.Attribute(attr=name) if name[0].isupper():
                if len(args) == 1 and not isinstance(args[0], ast.Starred):
                    return form("raise", self.expr(args[0]))
                return form("raise", self.placed(quote(name), exception))
        return UNSUPPORTED

    def function(self, name: str, params: ast.arguments, *rest: str) -> str:
        if params.kwonlyargs or params.kwarg:
            return UNSUPPORTED
        positional = params.posonlyargs + params.args
        defaults = ["-"] * (len(positional) - len(params.defaults)) + self.exprs(params.defaults)
        pairs = zip(positional, defaults, strict=True)
        texts = [form(self.param(param), default, self.annotation(param)) for param, default in pairs]
        if params.vararg:
            texts.append(form(form("*", self.param(params.vararg)), "-", self.annotation(params.vararg)))
        return form("def", name, *texts, *rest)

    def param(self, param: ast.arg) -> str:
        end = param.col_offset + len(param.arg.encode())
        name = ast.Name(param.arg, ast.Load(), lineno=param.lineno, col_offset=param.col_offset)
        name.end_lineno, name.end_col_offset = param.lineno, end
        return self.expr(name)

    def annotation(self, param: ast.arg) -> str:
        self.in_annotation = True
        text = self.expr(param.annotation)
        self.in_annotation = False
        return text

    def exprs(self, nodes: Iterable[ast.expr | None]) -> list[str]:
        return [self.expr(node) for node in nodes]

    def expr(self, node: ast.expr | None) -> str:
        match node:
            case None:
                return "-"
            case ast.Tuple(items):
                return form("tuple", *self.exprs(items))
            case ast.Starred(value):
                return form("*", self.expr(value))
            case ast.BoolOp(op, values):
                return reduce(lambda left, right: form(name_of(op), left, right), self.exprs(values))
        return self.placed(self.unplaced(node), node)

    def unplaced(self, node: ast.expr) -> str:
        match node:
            case ast.Constant(constant):
                return self.constant(constant)
            case ast.JoinedStr():
                parts = self.parts(node)
                if any(part.startswith("(") for part in parts):
                    return form("template", *parts)
                return "".join(parts) or quote("")
            case ast.Name(name):
                return name
            case ast.List(items) | ast.Set(items):
                return form(name_of(node).lower(), *self.exprs(items))
            case ast.Dict(keys, values):
                return form("dict", *map(form, self.exprs(keys), self.exprs(values)))
            case ast.UnaryOp(sign, value):
                return form(name_of(sign), self.expr(value))
            case ast.BinOp(left, op, right) if not isinstance(op, ast.MatMult):
                return form(name_of(op), *self.exprs([left, right]))
            case ast.Compare(first, ops, others):
                links = (f"{name_of(op)} {other}" for op, other in zip(ops, self.exprs(others), strict=True))
                return form(self.expr(first), *links)
            case ast.IfExp(test, yes, no):
                return form("?", *self.exprs([test, yes, no]))
            case ast.Subscript(value, ast.Slice(start, stop, step)):
                return form("slice", *self.exprs([value, start, stop, step]))
            case ast.Subscript(value, index):
                return form("index", *self.exprs([value, index]))
            case ast.Attribute(value, name):
                return form(".", self.expr(value), name)
            case ast.Call(callee, args, keywords) if all(keyword.arg for keyword in keywords):
                named = (f"{keyword.arg}={self.expr(keyword.value)}" for keyword in keywords)
                return form("call", *self.exprs([callee, *args]), *named)
            case ast.Lambda(params, value):
                return self.function("-", params, "[" + form("return", self.expr(value)) + "]")
            case ast.ListComp(value, loops) | ast.SetComp(value, loops) | ast.GeneratorExp(value, loops):
                return form(name_of(node), self.expr(value), *self.clauses(loops))
            case ast.DictComp(key, value, loops):
                return form("Dict", form("tuple", *self.exprs([key, value])), *self.clauses(loops))
            case ast.NamedExpr(target, value):
                return form(":=", *self.exprs([target, value]))
            case ast.Yield(yielded):
                return form("yield", self.expr(yielded) if yielded else self.placed("None", node))
            case ast.YieldFrom(value):
                return form("yield", form("*", self.expr(value)))
        return UNSUPPORTED

    def constant(self, value: object) -> str:
        match value:
            case None | int():
                return str(value)
            case float():
                return f"float:{int.from_bytes(struct.pack('>d', value), 'big'):x}"
            case str() if not any("\ud800" <= c <= "\udfff" for c in value):
                return quote(value)
        return "..." if value is ... and self.in_annotation else UNSUPPORTED

    def parts(self, template: ast.expr | None) -> list[str]:
        outer, self.in_field = self.in_field, True
        texts = []
        for part in template.values if isinstance(template, ast.JoinedStr) else []:
            if isinstance(part, ast.FormattedValue):
                conversion = "-" if part.conversion < 0 else chr(part.conversion)
                texts.append(form("!" + conversion, self.expr(part.value), *self.parts(part.format_spec)))
            elif self.expr(part) != quote(""):
                texts.append(self.expr(part))
        self.in_field = outer
        return texts

    def clauses(self, loops: Sequence[ast.comprehension]) -> list[str]:
        texts = []
        for loop in loops:
            iterable = UNSUPPORTED if loop.is_async else self.expr(loop.iter)
            texts.append(form("for", self.expr(loop.target), iterable))
            texts += [form("if", self.expr(test)) for test in loop.ifs]
        return texts


def tree_of(source: bytes) -> str:
    try:
        compile(source, "program", "exec", dont_inherit=True)
    except SyntaxError:
        return "invalid"
    return Render(source).block(ast.parse(source).body)


if __name__ == "__main__":
    sys.stdout.buffer.writelines(f"{tree_of(source)}\n".encode() for source in sys.stdin.buffer.read().split(b"\0"))
