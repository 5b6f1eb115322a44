"""The run record in words: what was read and skipped, and which model ran."""

from collections.abc import Mapping
from pathlib import PurePath
from typing import Any

from groundswell.report.cells import heading

_FIRST = ("inputs", "read", "skipped", "unreadable", "model")
_LAST = ("options", "versions")
_SHOWN_ELSEWHERE = ("job", "notice")
_MOST_ITEMS = 20


def footer(run: Mapping[str, Any]) -> list[tuple[str, str]]:
    """A heading and a line for each fact that the run recorded."""
    facts = [name for name in run if name not in (*_FIRST, *_LAST, *_SHOWN_ELSEWHERE)]
    lines = {name: _in_words(run.get(name)) for name in (*_FIRST, *facts, *_LAST)}
    lines["skipped"] = lines["skipped"] or "nothing"
    if not run.get("unreadable"):
        del lines["unreadable"]
    return [(heading(name), line) for name, line in lines.items() if line]


def _in_words(value: object, nested: bool = False) -> str:
    if isinstance(value, Mapping):
        parts = {str(name).replace("_", " "): _in_words(part, nested=True) for name, part in value.items()}
        line = _listed([f"{name}: {part}" for name, part in parts.items() if part], "; ")
        return f"({line})" if nested and line else line
    if isinstance(value, list | tuple):
        return _listed([_in_words(part, nested) for part in value], ", ")
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int):
        return f"{value:,}" if abs(value) >= 10_000 else str(value)  # A year takes no comma.
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 1_000 else f"{value:.3g}"
    # A report gets passed on, and the folders of its maker's computer are nobody else's business.
    path = PurePath(str(value))
    return "" if value is None else path.name if path.is_absolute() else str(value)


def _listed(parts: list[str], separator: str) -> str:
    rest = [f"and {len(parts) - _MOST_ITEMS:,} more"] if len(parts) > _MOST_ITEMS else []
    return separator.join(parts[:_MOST_ITEMS] + rest)
