"""Write the command and Python references from the code. A test fails when the pages differ from what this writes."""

import ast
import dataclasses
import inspect
import textwrap
from collections.abc import Iterator
from itertools import pairwise, zip_longest
from pathlib import Path
from typing import Any

import typer

import groundswell
from groundswell.cli import app
from groundswell.cli.help import Help, describe
from groundswell.result import Result

DOCS = Path(__file__).parent.parent / "docs"
MARK = "<!-- `make reference` writes all that follows from the code. -->\n"
SHARED_HEADING = "Reading"


def commands(command: Any = None, name: str = "groundswell", parent: Any = None) -> Iterator[tuple[str, Help]]:
    """Every command and group, by its full name."""
    command = command or typer.main.get_command(app)
    context = typer.Context(command, parent, name, **command.context_settings)
    yield context.command_path, describe(command, context)
    for name, part in getattr(command, "commands", {}).items():
        yield from commands(part, name, context)


def command_reference() -> Iterator[str]:
    shared: dict[str, str] = {}
    for name, described in commands():
        yield from (f"## {name}", *map(_wrapped, described.paragraphs), _code("text", described.usage))
        lists = dict(described.lists)
        if parts := lists.pop("Commands", None):
            links = [(f"[`{part}`](#{name.replace(' ', '-')}-{part})", purpose) for part, purpose in parts]
            yield _table("Commands", links)
        else:
            yield from ("For example:", _code("sh", "\n".join(described.examples)))
        reading = lists.pop(SHARED_HEADING, [])
        for heading, rows in lists.items():
            if own := [(f"`{option}`", meaning) for option, meaning in rows if option != "-h, --help"]:
                yield _table(heading, own)
        if reading:
            shared |= reading
            names = ", ".join(f"`{option.split()[0]}`" for option, _ in reading)
            yield _wrapped(f"[Reading options](#reading-options): {names}.")
    yield from ("## Reading options", _table("Options", [(f"`{option}`", it) for option, it in shared.items()]))


def python_reference() -> Iterator[str]:
    public = [getattr(groundswell, name) for name in groundswell.__all__]
    functions = sorted(filter(inspect.isfunction, public), key=lambda it: ("_" in it.__name__, it.__name__))
    yield "## Functions"
    for function in functions:
        yield from (f"### {function.__name__}", _code("pyi", _signature(_source(function))), *_about(function))
    returned = [inspect.signature(function).return_annotation for function in functions]
    yield "## Classes"
    for kind in dict.fromkeys([Result, *filter(_is_ours, returned), *filter(inspect.isclass, public)]):
        yield from _class(kind, is_public=kind in public)


def _is_ours(kind: Any) -> bool:
    return inspect.isclass(kind) and kind.__module__.startswith("groundswell.")


def _class(kind: type, *, is_public: bool) -> Iterator[str]:
    node = _source(kind)
    yield f"### {kind.__name__}" + ("" if is_public else f" in `{kind.__module__}`")
    if kind is not Result and issubclass(kind, Result):
        yield "A [`Result`](#result-in-groundswellresult)."
    yield from _about(kind)
    shown = {field.name for field in dataclasses.fields(kind) if field.repr} if dataclasses.is_dataclass(kind) else ()
    members = []
    for part, following in pairwise([*node.body, None]):
        if isinstance(part, ast.AnnAssign) and ast.unparse(part.target) in shown:
            meaning = ast.literal_eval(following.value) if isinstance(following, ast.Expr) else ""
            members.append(_commented(ast.unparse(part), meaning))
        elif isinstance(part, ast.FunctionDef) and not part.name.startswith("_") and ast.get_docstring(part):
            is_property = any(ast.unparse(it).endswith("property") for it in part.decorator_list)
            head = f"{part.name}: {ast.unparse(part.returns)}" if is_property else _signature(part)
            members.append(_commented(head, ast.get_docstring(part)))
    if members:
        yield _code("pyi", "\n".join(members))


def _commented(code: str, comment: str) -> str:
    lines = textwrap.wrap(" ".join(comment.split()), 118)
    return "\n".join([*(f"# {line}" for line in lines), code.replace("'", '"')])


def _source(thing: Any) -> Any:
    """Its syntax tree, in which types have the names that they were written with."""
    return ast.parse(textwrap.dedent(inspect.getsource(thing))).body[0]


def _about(thing: Any) -> list[str]:
    return [text] if (text := ast.get_docstring(_source(thing))) else []


def _parameters(function: ast.FunctionDef) -> list[str]:
    given = function.args
    positional = list(zip_longest(reversed(given.args), reversed(given.defaults)))[::-1]
    written = [
        ast.unparse(name) + (f" = {ast.unparse(default)}" if default else "")
        for name, default in [*positional, *zip(given.kwonlyargs, given.kw_defaults, strict=True)]
    ]
    star = [f"*{ast.unparse(given.vararg)}"] if given.vararg else ["*"] * bool(given.kwonlyargs)
    return written[: len(positional)] + star + written[len(positional) :]


def _signature(function: ast.FunctionDef) -> str:
    parameters = ", ".join(each := _parameters(function))
    if len(parameters) > 70:
        parameters = "\n" + "".join(f"    {parameter},\n" for parameter in each)
    return f"def {function.name}({parameters}) -> {ast.unparse(function.returns)}: ...".replace("'", '"')


def _wrapped(text: str) -> str:
    return textwrap.fill(text, 120, break_on_hyphens=False)


def _code(language: str, text: str) -> str:
    return f"```{language}\n{text}\n```"


def _table(heading: str, rows: list[tuple[str, str]]) -> str:
    cells = [[" ".join(cell.split()).replace("|", r"\|") for cell in row] for row in rows]
    return "\n".join([f"| {heading} | |", "|---|---|", *(f"| {name} | {meaning} |" for name, meaning in cells)])


def pages() -> dict[Path, str]:
    """Each page as it should be: its own introduction, then the reference."""
    written = {DOCS / "commands.md": command_reference(), DOCS / "python.md": python_reference()}
    return {
        path: "\n".join([path.read_text(encoding="utf-8").partition(MARK)[0] + MARK, *(f"{it}\n" for it in parts)])
        for path, parts in written.items()
    }


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8", newline="\n")
