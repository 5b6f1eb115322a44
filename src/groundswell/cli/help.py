"""Help as plain text. Typer's own draws boxes with Rich, whose import takes longer than all the rest of --help."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from typer import BadParameter
from typer.core import TyperCommand, TyperGroup

from groundswell.cli.start_up import converted

_EXAMPLE = "Example: "
_NOT_PARSED = {"valid number": "a number, such as 0.05", "valid integer": "a whole number"}


@dataclass(frozen=True)
class Help:
    """What is said of a command, both by --help and in the manual."""

    usage: str
    paragraphs: list[str]
    examples: list[str]
    """The lines of its docstring that start with "Example: "."""
    lists: dict[str, list[tuple[str, str]]]
    """Commands, arguments or options with their meanings, under headings."""


def describe(command: Any, context: Any) -> Help:
    lines = inspect.cleandoc(command.help or "").splitlines()
    prose = "\n".join(line for line in lines if not line.startswith(_EXAMPLE))
    usage = [context.command_path]
    lists: dict[str, list[tuple[str, str]]] = {"Commands": [], "Arguments": [], "Options": []}
    if isinstance(command, TyperGroup):
        usage.append("COMMAND")
        lists["Commands"] = [(name, _purpose(part)) for name, part in command.commands.items() if not part.hidden]
    for parameter in command.get_params(context):
        if parameter.hidden:
            continue
        value = _value_name(parameter, context)
        if parameter.param_type_name == "argument":
            usage.append(value if parameter.required else f"[{value}]")
            heading, name = "Arguments", value
        else:
            flags = sorted(parameter.opts, key=len)
            if parameter.required:
                usage.append(f"{flags[0]} {value}")
            heading, name = "Options", f"{', '.join(flags + parameter.secondary_opts)} {value}".rstrip()
        lists.setdefault(parameter.rich_help_panel or heading, []).append((name, _meaning(parameter)))
    return Help(
        usage=" ".join([*usage, "[OPTIONS]"]),
        paragraphs=[" ".join(paragraph.split()) for paragraph in prose.split("\n\n") if paragraph.strip()],
        examples=[line.removeprefix(_EXAMPLE) for line in lines if line.startswith(_EXAMPLE)],
        lists={heading: rows for heading, rows in lists.items() if rows},
    )


def _purpose(command: Any) -> str:
    return " ".join(inspect.cleandoc(command.help or "").partition("\n\n")[0].split())


def _value_name(parameter: Any, context: Any) -> str:
    if parameter.metavar:
        return str(parameter.metavar)
    if parameter.param_type_name == "argument":
        return str(parameter.name).upper()
    if parameter.is_flag:
        return ""
    kind: str = parameter.display_type(context).strip("<>")
    return kind if "|" in kind else {"int": "N", "float": "X", "str": "TEXT"}.get(kind.split()[0], "FILE")


def _meaning(parameter: Any) -> str:
    default = parameter.show_default if isinstance(parameter.show_default, str) else parameter.default
    if default is True:
        default = "on"
    elif isinstance(default, float):
        default = f"{default:g}"
    is_unset = default is None or default is False or default == ""
    from_environment = f" Or set {parameter.envvar}." if parameter.envvar else ""
    return str(parameter.help or "") + from_environment + ("" if is_unset else f" Default: {default}.")


def _write(command: Any, context: Any, page: Any) -> None:
    described = describe(command, context)
    page.write(f"Usage: {described.usage}\n")
    for paragraph in described.paragraphs:
        page.write_paragraph()
        page.write_text(paragraph)
    with page.section("Examples" if len(described.examples) > 1 else "Example"):
        for example in described.examples:
            page.write(f"  {example}\n")  # Never wrapped, so that it can be pasted.
    for heading, rows in described.lists.items():
        with page.section(heading):
            page.write_dl(rows, col_max=24)


def _checked(by_typer: Callable[[Any, Any], Any], context: Any, value: Any) -> Any:
    """Typer's check of a value, whose errors are otherwise in Pydantic's words."""
    try:
        return by_typer(context, value)
    except BadParameter as error:
        for phrase, wanted in _NOT_PARSED.items():
            if phrase in error.message:
                error.message = f"{value!r} is not {wanted}."
        error.message = error.message.removeprefix("Value error, ")
        raise


class Command(TyperCommand):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.context_settings["default_map"] = {"help": False}
        for parameter in self.params:
            vars(parameter)["process_value"] = partial(converted, parameter, partial(_checked, parameter.process_value))

    def format_help(self, ctx: Any, formatter: Any) -> None:
        _write(self, ctx, formatter)

    def get_usage(self, ctx: Any) -> str:
        return f"Usage: {describe(self, ctx).usage}"


class Group(TyperGroup):
    def format_help(self, ctx: Any, formatter: Any) -> None:
        _write(self, ctx, formatter)
