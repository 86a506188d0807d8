"""Find text that would reach a student untranslated, and calls that would fail to format."""

import ast
import re
from collections.abc import Iterator
from html.parser import HTMLParser
from string import Formatter

from jinja2 import Environment

from devtools.translations.code import FUNCTIONS, list_source_files
from devtools.translations.message import ROOT

# Calls whose text a student reads. TypeError and the like report a bug to a developer.
DISPLAY_CALL = re.compile(
    r"(?!Type|Runtime|Assertion|NotImplemented|Key|Lookup)\w+Error|BadParameter"
    r"|print\w*|make_error|make_text|add_(text|row|column)|prompt|confirm"
    r"|Text|Table|Column|label|button|notify|tooltip|link|tab"
)
STYLE_WORDS = {"bold", "dim", "italic", "red", "green", "yellow", "cyan", "blue", "magenta"}
STYLE_KEYWORDS = {"style", "header_style", "classes", "icon", "color", "type"}
PROSE = re.compile(r"\b[A-Za-z]{2,}[,:]? [A-Za-z{]|\} [A-Za-z]{2,}\b|^[A-Z][a-z]{2,}\.?$")
VISIBLE_ATTRIBUTES = {"title", "placeholder", "aria-label", "alt"}
VERBATIM_TAGS = {"script", "style", "code", "kbd", "pre"}
# Names, fields and commands, which are the same in every language.
PROPER_NAMES = re.compile(
    r"\b(Grafana|Prometheus|(Log|Prom|Trace)QL|SQL|JSON|HTTP|UTC)\b|\w+="
    r"|^\s*stand(:| [a-z]+\s*$|\s*$)"
)

API_DIRECTORY = ROOT / "stand/telemetry/store"  # a service: its API's texts stay English

NO_VALUE = "has no value for"

Problem = tuple[int, str]  # line number, description


def lint_sources() -> list[str]:
    """One `path:line: problem` for each problem in the `stand` package."""
    return [
        f"{path.relative_to(ROOT)}:{line}: {problem}"
        for pattern, lint in (("*.py", lint_python), ("*.html", lint_template))
        for path in list_source_files(pattern)
        if not path.is_relative_to(API_DIRECTORY)
        for line, problem in lint(path.read_text(encoding="utf-8"))
    ]


def lint_python(source: str) -> list[Problem]:
    tree = ast.parse(source)
    problems = set(_lint_node(tree, is_in_function=False))
    later = {node.lineno for node in _list_formatted_later(tree)}
    return sorted(
        (line, text) for line, text in problems if not (line in later and NO_VALUE in text)
    )


def _list_formatted_later(tree: ast.AST) -> list[ast.expr]:
    """The expressions whose result gets `.format(...)`, directly or through a variable."""
    nodes = list(ast.walk(tree))
    direct = [n.value for n in nodes if isinstance(n, ast.Attribute) and n.attr == "format"]
    names = {ast.unparse(node) for node in direct}
    assignments = (node for node in nodes if isinstance(node, ast.Assign))
    return direct + [node.value for node in assignments if ast.unparse(node.targets[0]) in names]


def _lint_node(node: ast.AST, *, is_in_function: bool) -> Iterator[Problem]:
    if isinstance(node, ast.Call):
        name = _get_function_name(node)
        if name in FUNCTIONS:
            if name != "N_" and not is_in_function:
                yield node.lineno, f"{name}() runs at import, before a language is set: use N_()"
            yield from _lint_translation_call(name, node)
        elif DISPLAY_CALL.fullmatch(name):
            # The console's `add_text` takes CSS classes after the text.
            arguments = node.args[:1] if name == "add_text" else node.args
            keywords = [k.value for k in node.keywords if k.arg not in STYLE_KEYWORDS]
            for argument in (*arguments, *keywords):
                yield from _find_prose(argument)
    is_in_function |= isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda)
    for child in ast.iter_child_nodes(node):
        yield from _lint_node(child, is_in_function=is_in_function)


def _get_function_name(call: ast.Call) -> str:
    return str(getattr(call.func, "id", None) or getattr(call.func, "attr", ""))


def _lint_translation_call(name: str, call: ast.Call) -> Iterator[Problem]:
    texts = call.args[: len(FUNCTIONS[name])]
    if any(isinstance(text, ast.JoinedStr | ast.BinOp) for text in texts):
        yield call.lineno, f"{name}() needs a literal with placeholders, not a formatted string"
    given = {keyword.arg for keyword in call.keywords}
    if name == "N_" or None in given:
        return
    for text in texts:
        if isinstance(text, ast.Constant) and isinstance(text.value, str):
            if not given and name != "ngettext":  # not formatted, so other braces are allowed
                fields = set(re.findall(r"\{([a-z_]+)[}:!]", text.value))
            else:
                parts = Formatter().parse(text.value)
                fields = {re.split(r"[.\[]", part[1])[0] for part in parts if part[1] is not None}
            if missing := fields - given - ({"count"} if name == "ngettext" else set()):
                yield call.lineno, f"{name}() {NO_VALUE} {sorted(missing)}"


def _find_prose(node: ast.expr) -> Iterator[Problem]:
    """Follows concatenation and conditions, but not calls: they may translate."""
    text = ""
    match node:
        case ast.Constant(value=str(value)):
            text = value
        case ast.JoinedStr(values=parts):
            text = "".join(str(p.value) if isinstance(p, ast.Constant) else "{}" for p in parts)
        case ast.BinOp(left=first, right=second) | ast.IfExp(body=first, orelse=second):
            yield from _find_prose(first)
            yield from _find_prose(second)
        case ast.Call(func=ast.Attribute(value=ast.Constant() as template, attr="format")):
            yield from _find_prose(template)
        case ast.BoolOp(values=operands):
            for operand in operands:
                yield from _find_prose(operand)
    is_style = text.partition(" ")[0] in STYLE_WORDS
    if not is_style and PROSE.search(PROPER_NAMES.sub("", re.sub(r"`[^`]*`", "", text))):
        yield node.lineno, f"untranslated text {text!r:.70}"


def lint_template(source: str) -> list[Problem]:
    """English words in an HTML template, outside Jinja's own tags."""
    parser = _VisibleTextParser()
    for _line, kind, value in Environment().lex(source):
        parser.feed(value if kind == "data" else "\n" * value.count("\n") + " ")
    parser.close()
    return [
        (line, f"untranslated text {text.strip()!r:.70}")
        for line, text in parser.texts
        if re.search(r"[A-Za-z]{3}", PROPER_NAMES.sub("", text))
    ]


class _VisibleTextParser(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.texts: list[tuple[int, str]] = []
        self._verbatim_depth = 0

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._verbatim_depth += tag in VERBATIM_TAGS
        line = self.getpos()[0]
        self.texts += [(line, value or "") for name, value in attrs if name in VISIBLE_ATTRIBUTES]

    def handle_endtag(self, tag: str) -> None:
        self._verbatim_depth -= tag in VERBATIM_TAGS

    def handle_data(self, data: str) -> None:
        if not self._verbatim_depth:
            self.texts.append((self.getpos()[0], data))
