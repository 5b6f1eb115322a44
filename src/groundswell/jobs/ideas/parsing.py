"""Titles and abstracts to one table of parsed tokens."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from groundswell.jobs.ideas.spans import FIELDS
from groundswell.progress import Progress, silent
from groundswell.text.syntax import pipeline

if TYPE_CHECKING:
    from spacy.tokens import Doc

_CAPITALISED = re.compile(r"\b[A-Z](?=[a-z]*\b)")
_LABELS = ("lemma", "pos", "dep")
_MOST_CHARACTERS = 10_000
_STRETCH = re.compile(rf"(?s).{{1,{_MOST_CHARACTERS}}}(?:\Z|(?<=\.)\s)|.{{1,{_MOST_CHARACTERS}}}")


def parse(papers: pl.DataFrame, progress: Progress = silent) -> pl.DataFrame:
    """A row a token: `row`, `field`, `start`, `end`, `head` (a position in this table), `lemma`, `pos` and `dep`."""
    english = pipeline(exclude=["ner"])
    from spacy.tokens import Doc

    def documents() -> Iterator[tuple["Doc", tuple[int, int, list[tuple[int, int]]]]]:
        for row, (title, abstract) in enumerate(papers.select(FIELDS).iter_rows()):
            # The parser takes every capitalised word of a title for a name, and runs of spaces for words.
            for field, text in enumerate((_CAPITALISED.sub(lambda letter: letter[0].lower(), title), abstract)):
                for stretch in _STRETCH.finditer(text):
                    if tokens := [token for token in english.make_doc(stretch[0]) if not token.is_space]:
                        starts = [stretch.start() + token.idx for token in tokens]
                        places = [(start, start + len(token)) for start, token in zip(starts, tokens, strict=True)]
                        yield Doc(english.vocab, [token.text for token in tokens]), (row, field, places)

    parts = [np.empty((0, 8), np.int64)]
    for document, (row, field, places) in english.pipe(documents(), as_tuples=True, batch_size=64):
        parsed = document.to_array(["HEAD", "LEMMA", "POS", "DEP"]).view(np.int64)
        parts.append(np.column_stack([np.tile([row, field], (len(places), 1)), places, parsed]))
        progress("Parsing", row + 1, papers.height)
    tokens = pl.DataFrame(np.concatenate(parts), ["row", "field", "start", "end", "head", *_LABELS], orient="row")

    def named(label: str) -> pl.Expr:
        names = {code: english.vocab.strings[code % 2**64] for code in tokens[label].unique()}
        return pl.col(label).replace_strict(names, return_dtype=pl.String).str.to_lowercase()

    return tokens.with_columns(
        *map(named, _LABELS),
        row=pl.col("row").cast(pl.UInt32),
        field=pl.lit(pl.Series(FIELDS)).gather(pl.col("field")),
        head=pl.col("head") + pl.int_range(pl.len()),
    )
