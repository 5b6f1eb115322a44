"""Write the command and Python references from the code. A test fails when the pages differ from what this writes."""

import ast
import dataclasses
import inspect
import re
import textwrap
from collections import defaultdict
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
READING = "Reading"
# Public for the jobs' pipelines to call, and of no use to a reader of the manual.
STAGES = {
    "EventDetector": {"read", "skim", "screened", "sample_size", "adapt", "judge", "questions"},
    "PhraseTagger": {"phrases", "probabilities"},
}
Row = tuple[str, str]


def commands(command: Any = None, name: str = "groundswell", parent: Any = None) -> Iterator[tuple[str, Help]]:
    """Every command and group, by its full name."""
    command = command or typer.main.get_command(app)
    context = typer.Context(command, parent, name, **command.context_settings)
    yield context.command_path, describe(command, context)
    for name, part in getattr(command, "commands", {}).items():
        yield from commands(part, name, context)


def command_reference() -> Iterator[str]:
    """A section for each command. An option is described under the first command that takes it."""
    every = dict(commands())
    leaves = {name: described for name, described in every.items() if "Commands" not in described.lists}
    posts, papers = (leaves[f"groundswell {job}"].lists[READING] for job in ("sentiment", "ideas"))

    yield _wrapped(f"The commands are {', '.join(map(_link, leaves))}.")
    yield _table("With no command", _options(every["groundswell"])["Options"])
    described_under: dict[Row, str] = {}
    for name, described in leaves.items():
        yield from (f"## {name}", *map(_wrapped, described.paragraphs), _code("text", described.usage))
        yield _code("sh", "\n".join(described.examples))
        elsewhere = defaultdict(list)
        for heading, rows in _options(described).items():
            for row in rows:
                if described_under.setdefault(row, name) != name:
                    elsewhere[described_under[row]].append(f"`{row[0].split()[0].rstrip(',')}`")
            if own := [row for row in rows if described_under[row] == name]:
                yield _table(heading, own)
        notes = [f"As for {_link(other)}: {', '.join(options)}." for other, options in elsewhere.items()]
        reading = set(described.lists.get(READING, ()))
        if kinds := [kind for kind, rows in (("posts", posts), ("papers", papers)) if reading >= set(rows)]:
            notes.append(f"It takes the [reading options](#reading-options) for {' and '.join(kinds)}.")
        if notes:
            yield "\n".join(notes)

    yield "## Reading options"
    yield _table("For posts", [row for row in posts if row not in papers])
    yield _table("For papers", [row for row in papers if row not in posts])
    yield _table("For both", [row for row in posts if row in papers])


def _link(command: str) -> str:
    return f"[`{command.removeprefix('groundswell ')}`](#{command.replace(' ', '-')})"


def _options(described: Help) -> dict[str, list[Row]]:
    """By heading, with the arguments leading the options, and without --help and the reading options."""
    lists = {heading: rows for heading, rows in described.lists.items() if heading != READING}
    lists["Options"] = [row for row in lists.pop("Arguments", []) + lists["Options"] if row[0] != "-h, --help"]
    return lists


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
    yield from _about(kind)
    shown = {field.name for field in dataclasses.fields(kind) if field.repr} if dataclasses.is_dataclass(kind) else ()
    is_result = kind is not Result and issubclass(kind, Result)
    tables, members = [], []
    for part, following in pairwise([*node.body, None]):
        if isinstance(part, ast.AnnAssign) and ast.unparse(part.target) in shown:
            meaning = ast.literal_eval(following.value) if isinstance(following, ast.Expr) else ""
            if is_result and not meaning and ast.unparse(part.annotation) == "pl.DataFrame":
                tables.append(f"`{ast.unparse(part.target)}`")
            elif kind.__name__.endswith("Options") and part.value:
                members.append(_commented(f"{ast.unparse(part.target)}={ast.unparse(part.value)}", meaning))
            else:
                members.append(_commented(ast.unparse(part), meaning))
        elif isinstance(part, ast.FunctionDef) and ast.get_docstring(part) and _is_for_users(kind, part.name):
            is_property = any(ast.unparse(it).endswith("property") for it in part.decorator_list)
            head = f"{part.name}: {ast.unparse(part.returns)}" if is_property else _signature(part)
            members.append(_commented(head, ast.get_docstring(part)))
    if is_result:
        yield _wrapped(f"A [`Result`](#result-in-groundswellresult) with the tables {', '.join(tables)}.")
    if members:
        yield _code("pyi", "\n".join(members))


def _is_for_users(kind: type, method: str) -> bool:
    return not method.startswith("_") and method not in STAGES.get(kind.__name__, ())


def _commented(code: str, comment: str) -> str:
    lines = textwrap.wrap(" ".join(comment.split()), 118)
    return "\n".join([*(f"# {line}" for line in lines), code.replace("'", '"')])


def _source(thing: Any) -> Any:
    """Its syntax tree, in which types have the names that they were written with."""
    return ast.parse(textwrap.dedent(inspect.getsource(thing))).body[0]


def _about(thing: Any) -> list[str]:
    return [text] if (text := ast.get_docstring(_source(thing))) else []


def _parameter(name: ast.arg, default: ast.expr | None) -> str:
    """As in a call. A type is given only where it is a class of options, which the reader must look up."""
    if name.arg != "read" and re.search(r"\w+Options", ast.unparse(name)):
        return ast.unparse(name) + (f" = {ast.unparse(default)}" if default else "")
    return name.arg + (f"={ast.unparse(default)}" if default else "")


def _parameters(function: ast.FunctionDef) -> list[str]:
    given = function.args
    positional = list(zip_longest(reversed(given.args), reversed(given.defaults)))[::-1]
    keywords = zip(given.kwonlyargs, given.kw_defaults, strict=True)
    star = [f"*{given.vararg.arg}"] if given.vararg else ["*"] * bool(given.kwonlyargs)
    return [
        *(_parameter(*it) for it in positional if it[0].arg != "self"),
        *star,
        *(_parameter(*it) for it in keywords),
    ]


def _signature(function: ast.FunctionDef) -> str:
    parameters = ", ".join(each := _parameters(function))
    if len(parameters) > 85:
        parameters = "\n" + "".join(f"    {parameter},\n" for parameter in each)
    return f"{function.name}({parameters}) -> {ast.unparse(function.returns)}".replace("'", '"')


def _wrapped(text: str) -> str:
    return textwrap.fill(text, 120, break_on_hyphens=False, break_long_words=False)


def _code(language: str, text: str) -> str:
    return f"```{language}\n{text}\n```"


def _table(heading: str, rows: list[Row]) -> str:
    cells = [[" ".join(cell.split()).replace("|", r"\|") for cell in row] for row in rows]
    return "\n".join([f"| {heading} | |", "|---|---|", *(f"| `{name}` | {meaning} |" for name, meaning in cells)])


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
