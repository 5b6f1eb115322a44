"""Find the records in a JSON or JSON Lines file, and the shape that they have."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

import polars as pl

from groundswell.io.chunk import Chunk
from groundswell.io.formats import json_values
from groundswell.io.formats.scholarly.json_records import SCHOLARLY
from groundswell.io.formats.shape import Record, Shape
from groundswell.io.formats.social.bluesky import BLUESKY
from groundswell.io.formats.social.discord import DISCORD
from groundswell.io.formats.social.mastodon import MASTODON, OUTBOX
from groundswell.io.formats.social.reddit import REDDIT
from groundswell.io.formats.social.slack import SLACK
from groundswell.io.formats.social.telegram import TELEGRAM
from groundswell.io.formats.social.twitter import V1, V2, WEB
from groundswell.io.formats.wrappers import Unwrapper
from groundswell.io.sources.files import joined
from groundswell.threads import in_order

_SHAPES = (V1, V2, WEB, BLUESKY, MASTODON, OUTBOX, REDDIT, TELEGRAM, DISCORD, SLACK, *SCHOLARLY)
_SAMPLED = 200


def json_chunks(
    name: str, opening: bytes, rest: Iterable[bytes], expected: Collection[str], named: Sequence[str] = ()
) -> Iterator[Chunk]:
    """A chunk for each block of JSON Lines, whose shape the opening tells, or one for a whole document.

    `named` are the paths that the user asked for, which the mapping of a known shape would otherwise drop.
    """

    def chunk(format: str, records: Iterable[tuple[int, Any]], unreadable: list[int]) -> Chunk:
        unit = "line" if format == "jsonl" else "record"
        if shape:
            return shape.chunk(name, records, unreadable, unit, named)
        table = json_values.table_from_records(name, _objects(records, unreadable))
        return Chunk(name, format, table, unreadable=unreadable, unit=unit)

    blocks, unwrapper = chain([opening], rest), Unwrapper(expected, lambda record: _shape([record]) is not None)
    if not json_values.is_json_lines(name, opening):
        found = unwrapper.document(json_values.document_values(name, joined(name, blocks)))
        shape = _shape(found[:_SAMPLED])
        if all(isinstance(text, str | None) for text in found):
            found = [{"text": text} for text in found]
        yield chunk("json", enumerate(found, 1), [])
        return
    first = [value for _, value in islice(json_values.line_values(name, opening, []), _SAMPLED)]
    route = unwrapper.route(first)
    shape, line = _shape(list(islice(route.records(first), _SAMPLED))), 1
    wrapped = bool(route.paths) or any(isinstance(value, list) for value in first)

    def at_full_speed(block: bytes) -> tuple[bytes, pl.DataFrame | None]:
        return block, None if shape or wrapped else json_values.regular_table(name, block)

    for block, table in in_order(at_full_speed, blocks):
        if table is not None:
            yield Chunk(name, "jsonl", table)
        else:
            unreadable: list[int] = []
            records = (
                (number, record)
                for number, value in json_values.line_values(name, block, unreadable, line)
                for record in (route.records([value]) if wrapped else [value])
            )
            yield chunk("jsonl", records, unreadable)
        line += block.count(b"\n")


def _shape(records: list[Any]) -> Shape | None:
    objects = [record for record in records if isinstance(record, dict)]
    return next((shape for shape in _SHAPES if any(map(shape.matches, objects))), None)


def _objects(records: Iterable[tuple[int, Any]], unreadable: list[int]) -> Iterator[Record]:
    for number, record in records:
        if isinstance(record, dict):
            yield record
        else:
            unreadable.append(number)
