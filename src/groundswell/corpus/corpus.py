"""The frame that every job starts from, with an account of how it was read."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import polars as pl

from groundswell.corpus.names import find, free_name, key, quoted
from groundswell.corpus.sheet import CATALOGUE_ID, SKIP, Kind, Sheet
from groundswell.corpus.values import concatenated
from groundswell.errors import GroundswellError

PART = "__part"
"""The column that says which input a row came from."""

_LINES_LISTED = 100


@dataclass(frozen=True)
class Part:
    """One input with its columns given their roles."""

    sheet: Sheet
    frame: pl.DataFrame
    """A column for each role, and SKIP."""
    taken: dict[str, str]
    """The sheet's column for each role."""
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Corpus:
    kind: Kind
    frame: pl.DataFrame
    own_columns: list[str]
    """The columns of `frame` that the user brought, to be carried into the results."""
    skipped: dict[str, int]
    inputs: list[dict[str, Any]]
    notes: list[str]
    input_names: dict[str, str]
    """For each column of the input, its name in `frame`."""

    @property
    def read(self) -> int:
        """How many records can be used. An empty post keeps its row, but is not one of them."""
        return self.frame["text"].count() if self.kind == "posts" else self.frame.height

    @property
    def dates_have_times(self) -> bool:
        return self.kind == "posts" and (self.frame["date"] != self.frame["date"].dt.truncate("1d")).any()

    def column(self, name: str) -> pl.Series:
        """Any column of the input by the user's name for it, whatever its case and padding."""
        if found := find(list(self.input_names), [name]):
            return self.frame[self.input_names[found]]
        raise GroundswellError(
            f'{self.inputs[0]["name"]}: no column "{name}" among {quoted(list(self.input_names))}. Name one of these.'
        )

    def account(self) -> dict[str, Any]:
        """What was read and what was not, for run.json."""
        unreadable = sum(entry["unreadable"] for entry in self.inputs)
        counts = {"read": self.read, "skipped": self.skipped, "unreadable": unreadable}
        return {"inputs": self.inputs, **counts, "reading_notes": self.notes}

    def usable(self) -> "Corpus":
        """Itself, unless there is nothing to work on."""
        if self.read:
            return self
        counts = {**self.skipped, "unreadable": self.account()["unreadable"]}
        reasons = ", ".join(f"{count:,} {reason}" for reason, count in counts.items() if count)
        advice = (
            "Add --include-private to read them." if "private" in self.skipped else "Check that it is the right input."
        )
        names = ", ".join(entry["name"] for entry in self.inputs[:3])
        raise GroundswellError(f"{names}: no {self.kind} to read ({reasons or 'it is empty'}). {advice}")


def carry(table: pl.DataFrame, own: pl.DataFrame) -> pl.DataFrame:
    """Append the user's columns, row for row. A name that the table uses for other values gets the suffix _input."""
    taken, added = list(table.columns), []
    for values in own:
        same = find(table.columns, [values.name])
        if same is None or table[same].dtype != values.dtype or not table[same].equals(values):
            name = free_name(values.name, taken)
            name = name if name == values.name else free_name(name, [*taken, *own.columns])
            taken.append(name)
            added.append(values.alias(name))
    return table.hstack(added)


def stack(parts: Sequence[Part], absorbed: Collection[str]) -> tuple[pl.DataFrame, list[str], dict[str, str]]:
    """All parts as one frame, with the user's own columns and the frame's name for each input column.

    A column taken for a role in `absorbed` lives on as that role alone. One taken for another role is still the user's.
    """
    frames, own, input_names = [], {}, {}
    spellings: dict[str, str] = {}
    for number, part in enumerate(parts):
        roles = {column: role for role, column in reversed(part.taken.items())}
        columns = {values.name: values for values in part.frame}
        for values in part.sheet.table.drop(SKIP, CATALOGUE_ID, strict=False):
            role = roles.get(values.name)
            if role and (role in absorbed or values.name.casefold() == role):
                name = role
            else:
                name = spellings.setdefault(key(values.name), values.name)
                name = name if name not in columns and name.casefold() not in columns else free_name(name, columns)
                columns[name] = values
            input_names[values.name] = name
            # A format's mapping makes columns for the roles, but those are not the user's.
            if role not in absorbed and not (part.sheet.fields and (role or not values.count())):
                own[name] = True
        frames.append(pl.DataFrame(columns).with_columns(pl.lit(number, pl.UInt32).alias(PART)))
    return concatenated(frames), list(own), input_names


def row_ids(frame: pl.DataFrame) -> pl.Expr:
    """Ids for rows that have none. Beside real ids, a bare number could clash with one."""
    return pl.format("row-{}" if frame["id"].count() else "{}", pl.int_range(1, pl.len() + 1))


def count_reasons(reasons: Iterable[str]) -> dict[str, int]:
    return dict(sorted(Counter(reasons).items()))


def describe(parts: Sequence[Part]) -> tuple[list[dict[str, Any]], list[str]]:
    """An entry for each input, and what the user should know about them."""
    inputs, notes = [], []
    for part in parts:
        sheet = part.sheet
        inputs.append(
            {
                "name": sheet.name,
                "format": sheet.format,
                "columns": _fields(part.taken, sheet.fields),
                "records": sheet.table.height,
                "unreadable": len(sheet.unreadable),
                f"unreadable_{sheet.unit}s": sheet.unreadable[:_LINES_LISTED],
            }
        )
        notes += [f"{sheet.name}: {note}" for note in (*damage(sheet), *sheet.notes, *part.notes)]
    return inputs, notes


def damage(sheet: Sheet) -> list[str]:
    lines = sheet.unreadable
    if len(lines) > 1:
        listed = ", ".join(map(str, lines[:5])) + (" and more" if len(lines) > 5 else "")
        return [f"{len(lines):,} damaged records could not be read, at {sheet.unit}s {listed}."]
    return [f"a damaged record could not be read, at {sheet.unit} {line}." for line in lines]


def _fields(taken: Mapping[str, str], fields: Mapping[str, str]) -> dict[str, str]:
    return {role: fields.get(column, column) for role, column in taken.items()}
