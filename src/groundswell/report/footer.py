"""The run record in words: what was read and skipped, and which model ran."""

from collections.abc import Mapping
from pathlib import PurePath
from typing import Any

from groundswell.report.cells import heading

MAIN_FACTS = ("Read", "Skipped", "Notes", "Model", "Method")
"""The headings that every reader sees. The rest are folded away."""

_LAST = ("options", "versions")
_SHOWN_ALREADY = ("job", "notice", "inputs", "read", "skipped", "unreadable", "reading_notes", "model")
_MOST_ITEMS = 20


def footer(run: Mapping[str, Any], noun: str) -> list[tuple[str, str]]:
    """A heading and a line for each fact that the run recorded, leaving out counts of zero."""
    sources = _listed([PurePath(entry["name"]).name for entry in run.get("inputs", ())], ", ")
    skipped = {**run.get("skipped", {}), "unreadable": run.get("unreadable")}
    lines = {
        "read": f"{run['read']:,} {noun} from {sources}" if sources else "",
        "skipped": ", ".join(f"{count:,} {reason}" for reason, count in skipped.items() if count) or "nothing",
        "notes": _listed(list(run.get("reading_notes", ())), " "),
    }
    facts = [name for name in run if name not in (*_SHOWN_ALREADY, *_LAST) and run[name] != 0]
    lines |= {name: _in_words(run.get(name)) for name in ("model", *facts, *_LAST)}
    return [(heading(name), _without_folders(line, run)) for name, line in lines.items() if line]


def _without_folders(line: str, run: Mapping[str, Any]) -> str:
    """A report gets passed on, and the folders on its maker's computer are nobody else's business."""
    for entry in run.get("inputs", ()):
        line = line.replace(entry["name"], PurePath(entry["name"]).name)
    return line


def _in_words(value: object, nested: bool = False) -> str:
    if isinstance(value, Mapping):
        switched_on = [(name, part) for name, part in value.items() if part is not False]
        parts = {str(name).replace("_", " "): _in_words(part, nested=True) for name, part in switched_on}
        line = _listed([f"{name}: {part}" for name, part in parts.items() if part], "; ")
        return f"({line})" if nested and line else line
    if isinstance(value, list | tuple):
        return _listed([_in_words(part, nested) for part in value], ", ")
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int):
        return str(value) if 1800 <= value <= 2100 else f"{value:,}"  # A year takes no comma.
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 1_000 else f"{value:.3g}"
    path = PurePath(str(value))
    return "" if value is None else path.name if path.is_absolute() or path.suffix else str(value)


def _listed(parts: list[str], separator: str) -> str:
    rest = [f"and {len(parts) - _MOST_ITEMS:,} more"] if len(parts) > _MOST_ITEMS else []
    return separator.join(parts[:_MOST_ITEMS] + rest)
