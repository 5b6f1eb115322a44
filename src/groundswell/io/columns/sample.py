"""The few rows of an input by which its columns are chosen, and what each column holds in them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import polars as pl

from groundswell.io.chunk import CATALOGUE_ID, SKIP
from groundswell.io.columns import dates, nested
from groundswell.io.columns.names import POSTS, find_all, word_set, words
from groundswell.io.columns.values import as_text

FIRST_ROWS = 100
_FILLED_ROWS = 5
_MOST_PATHS = 500
_WRAPPERS = {"label", "value", "rendered", "main", "#text", "$t", "$date", "$oid", "$numberLong"}
_COMPOUND = re.compile(r"(?<=\w{4})(?=(?:text|body|content|title|name|date|datum|time)$)|(?<=\w{3}ed)(?=at$)")
_LISTS_OF_TEXT = word_set("text content body paragraph")

OTHERS = word_set(
    "reply replies developer owner agent business seller manager moderator admin staff quoted quote retweet retweeted "
    "parent referenced resolution internal"
)
"""Words for somebody else's text or date, as in developer_reply and quoted_status."""
THINGS = word_set(
    "user author account profile member reviewer channel video product item listing app company job hotel restaurant "
    "place movie book course category"
)
"""Words for a person or thing that a post is by or about, as in user_description and product_title."""


@dataclass(frozen=True)
class Field:
    """A column, or a path into the cells of one, with its values in a sample."""

    name: str
    values: dict[int, str]
    """By row, without the blank ones."""
    is_nested: bool = False

    @cached_property
    def path(self) -> tuple[str, ...]:
        """The steps of the name, without a last one that only wraps the value, as in title.label."""
        steps = re.split(r"[./]", self.name) if self.is_nested or " " not in self.name else [self.name]
        while len(steps) > 1 and (steps[-1] in _WRAPPERS or steps[-2:] == ["title", "text"]):
            steps.pop()
        return tuple(steps)

    @cached_property
    def words(self) -> frozenset[str]:
        """Those of the last step, with compounds such as reviewtext and createdat taken apart."""
        return frozenset(words(" ".join(_COMPOUND.sub(" ", word) for word in words(self.path[-1]))))

    @cached_property
    def words_above(self) -> frozenset[str]:
        """Those of the earlier steps."""
        return frozenset(words(" ".join(self.path[:-1])))

    def lies_above(self, other: "Field") -> bool:
        """Whether this field belongs to the object that holds `other`, or to one around that."""
        return self.path[:-1] == other.path[: len(self.path) - 1]


def sample_of(table: pl.DataFrame, date_columns: Sequence[str] = ()) -> pl.DataFrame:
    """The first rows, the last, and those that tell something new: a sparse column's values, the order of a date.

    The sample of the samples of an input's chunks is the sample of the input, wherever the chunks were cut.
    """
    if table.height <= FIRST_ROWS:
        return table
    rows = [*range(FIRST_ROWS), table.height - 1]
    expected_dates = find_all(table.columns, date_columns or POSTS["date"])
    for column in table:
        values = column.alias("")  # Polars takes some names for patterns.
        first = _first_filled(values)
        rows += first
        seen = [values[row] for row in first] if values.dtype == pl.String else as_text(values.gather(first)).to_list()
        if len(set(seen)) == 1 and len(seen) == _FILLED_ROWS and not values.dtype.is_nested():
            rows += (values != values.slice(first[0], 1)).arg_true().head(1).to_list()
        if column.name in expected_dates:
            rows += dates.first_date(values)
        if values.dtype == pl.String and (column.name in expected_dates or any(map(dates.MAY_NEED_ORDER.search, seen))):
            rows += dates.order_signs(values).values()
    return table[sorted(set(rows))]


def _first_filled(values: pl.Series) -> list[int]:
    """The positions of the first few values that are not blank."""
    if values.null_count() == len(values):
        return []
    if values.dtype != pl.String:
        return values.is_not_null().arg_true().head(_FILLED_ROWS).to_list()
    opening = values.head(2 * FIRST_ROWS).to_list()
    first = list(islice((row for row, text in enumerate(opening) if text and not text.isspace()), _FILLED_ROWS))
    if len(first) < _FILLED_ROWS and len(values) > len(opening):
        return values.str.contains(r"\S").arg_true().head(_FILLED_ROWS).to_list()
    return first


def fields_of(sample: pl.DataFrame) -> list[Field]:
    """A field for each column. One that mostly holds structures has no values itself, and is followed by its paths."""
    fields, paths = [], 0
    for column in sample:
        if column.name in (SKIP, CATALOGUE_ID):
            continue
        cells = {row: text for row, cell in enumerate(as_text(column).to_list()) if cell and (text := cell.strip())}
        # Parsing is slow, and what a list of records holds matters only if it may be paragraphs.
        skips = not _may_list_text(column.name)
        opened = (
            (row, [] if skips and text[:2] + text[-2:] == "[{}]" else nested.parsed(text))
            for row, text in cells.items()
            if text[0] in "[{"
        )
        inside = {row: value for row, value in opened if not isinstance(value, str)}
        if 2 * len(inside) <= len(cells):
            fields.append(Field(column.name, cells))
            continue
        found: dict[str, dict[int, str]] = {column.name: {}}
        for row, structure in inside.items():
            for path, value in nested.leaves(structure, column.name):
                if isinstance(value, list):  # Paragraphs are a text, but tags and replies are not.
                    value = nested.text_inside(value) if _may_list_text(path) else None
                if value is not None and (path in found or paths + len(found) <= _MOST_PATHS):
                    found.setdefault(path, {})
                    if text := str(value).strip():
                        found[path][row] = text
        paths += len(found) - 1
        fields += [Field(path, values, path != column.name) for path, values in found.items()]
    return fields


def _may_list_text(path: str) -> bool:
    return word_set(path.rpartition(".")[2]) <= _LISTS_OF_TEXT


def paths_of(sample: pl.DataFrame) -> list[str]:
    """The paths into the structures of a sample's first rows."""
    first = sample.head(FIRST_ROWS)
    holders = [
        it
        for it in first
        if it.dtype == pl.Struct or (it.dtype == pl.String and it.alias("").str.starts_with("{").any())
    ]
    return [field.name for field in fields_of(pl.DataFrame(holders)) if field.is_nested]
