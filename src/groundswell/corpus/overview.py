"""What Groundswell understands of an input, without running a job on it."""

from itertools import chain
from typing import Any

import polars as pl

from groundswell.corpus.names import PAPERS, POSTS
from groundswell.corpus.options import ReadOptions
from groundswell.corpus.papers import papers_from
from groundswell.corpus.posts import posts_from
from groundswell.corpus.roles import kind_of
from groundswell.corpus.sources import Source, read_sheets

_SAMPLES = 3
_SAMPLE_CHARACTERS = 200


def inspect(source: Source, *, read: ReadOptions | None = None) -> dict[str, Any]:
    """The kind and format, which field was taken for what, the counts read and skipped, and the first records."""
    options = read or ReadOptions()
    sheets = read_sheets(source, options, list(chain(*POSTS.values(), *PAPERS.values())))
    kind = kind_of(max(sheets, key=lambda sheet: sheet.table.height), options)
    corpus = posts_from(sheets, options) if kind == "posts" else papers_from(sheets, options)
    if not corpus.skipped:
        corpus.usable()
    frame, what = corpus.frame, "text" if kind == "posts" else "title"
    if kind == "posts":
        when = frame["date"].dt.to_string("%Y-%m-%dT%H:%M:%SZ" if corpus.dates_have_times else "%Y-%m-%d")
        facts = {"reposts": frame["is_repost"].sum()}
    else:
        when = frame["year"]
        facts = {
            "with_abstract": (frame["abstract"] != "").sum(),
            "with_references": (frame["references"].list.len() > 0).sum(),
        }
    first = frame.select("id", when, what).drop_nulls(what).head(_SAMPLES)
    return {
        "kind": kind,
        "format": ", ".join(dict.fromkeys(entry["format"] for entry in corpus.inputs)),
        "columns": {role: name for entry in reversed(corpus.inputs) for role, name in entry["columns"].items()},
        "own_columns": corpus.own_columns,
        **corpus.account(),
        "dated": when.count(),
        "first": when.min(),
        "last": when.max(),
        **facts,
        "sample": first.with_columns(pl.col(what).str.head(_SAMPLE_CHARACTERS)).to_dicts(),
    }
