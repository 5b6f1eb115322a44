"""Seeds from news: the names in the victim and attacker roles of an article, dated by the article."""

from collections.abc import Iterator, Sequence

import polars as pl

from groundswell.errors import GroundswellError, options_or_default
from groundswell.io import ReadOptions, Source, read_posts
from groundswell.jobs.events.detection.encoder import ATTACKER, TAGS, VICTIM, EventEncoder, names_in, shipped_encoder
from groundswell.jobs.events.detection.keywords import has_keyword
from groundswell.jobs.events.detection.sentences import sentence_spans
from groundswell.jobs.events.supervision.seeds import SCHEMA, distinct, read_seeds
from groundswell.models.device import Device
from groundswell.models.logistic import expit
from groundswell.models.tagger import Tagged
from groundswell.progress import Progress, silent
from groundswell.text.cleaning import wording
from groundswell.text.names import name_key, name_words
from groundswell.text.stop_words import STOP_WORDS

# Chosen on casie/dev by benchmarks/events_news.py.
LEAST_EVIDENCE = 0.8
_LEAST_ROLE = 0.3
_HEADLINE_WEIGHT = 0.5
"""Capitals on every word make a headline's names hard to find, so one counts for less than a sentence."""


def read_news(source: Source, read: ReadOptions | None) -> pl.DataFrame:
    """`id`, `date` and `text`, with the headline as the first sentence."""
    read = options_or_default("read", read, ReadOptions)
    articles = read_posts(source, ReadOptions(encoding=read.encoding, date_order=read.date_order))
    if not articles.frame["date"].count():
        raise GroundswellError(f"{articles.inputs[0]['name']}: the articles have no dates. Add a column called date.")
    headlines = [name for name in articles.own_columns if name.strip().lower() in ("title", "headline")]
    return articles.frame.select(
        "id", "date", text=pl.concat_str(*headlines, "text", separator="\n", ignore_nulls=True)
    )


def roles(
    articles: pl.DataFrame, keywords: Sequence[str], encoder: EventEncoder, progress: Progress = silent
) -> pl.DataFrame:
    """Each name that an article (`id`, `date`, `text`) gives a role, with its evidence and its best sentence.

    A sentence counts when it, or a sentence beside it, has a keyword: an article may also mention other kinds of event.
    """
    sentences = (
        pl.DataFrame(
            [
                (number, text[start:end])
                for number, text in enumerate(articles["text"].fill_null(""))
                for start, end in sentence_spans(text)
            ],
            schema={"number": pl.UInt32, "sentence": pl.String},
            orient="row",
        )
        .with_columns(wording(pl.col("sentence")), keyword=has_keyword(pl.col("sentence"), keywords))
        .with_columns(
            weight=pl.when(pl.col("number").is_first_distinct(), pl.len().over("number") > 2)
            .then(_HEADLINE_WEIGHT)
            .otherwise(1.0)
        )
        .filter(pl.any_horizontal(pl.col("keyword").shift(by, fill_value=False) for by in (-1, 0, 1)).over("number"))
    )
    tagged = encoder.tagger.tag(sentences["sentence"].to_list(), stage="Reading the news", progress=progress)
    found = pl.DataFrame(
        [
            (number, sentence, name, name_key(name), role, weight * evidence)
            for (number, sentence, _, weight), tags in zip(sentences.iter_rows(), tagged, strict=True)
            for name, role, evidence in _named_roles(sentence, tags)
        ],
        schema=dict.fromkeys(("number", "sentence", "entity", "key", "role", "evidence"), pl.String)
        | {"number": pl.UInt32, "evidence": pl.Float64},
        orient="row",
    )
    return (
        found.sort("number", "evidence", descending=[False, True], maintain_order=True)
        .group_by("number", "key", "role", maintain_order=True)
        .agg(pl.first("entity", "sentence"), evidence=1 - (1 - pl.col("evidence")).product())
        .join(articles.select("date", article="id").with_row_index("number"), on="number", maintain_order="left")
    )


def _named_roles(sentence: str, tagged: Tagged) -> Iterator[tuple[str, str, float]]:
    reports = float(expit(tagged.logits[0]))
    for role in (VICTIM, ATTACKER):
        for span in tagged.spans(role, _LEAST_ROLE):
            for name in names_in(sentence, span):
                if _is_proper(name):
                    yield name, TAGS[role], reports * span.probability


def _is_proper(name: str) -> bool:
    """`Acme Bank` and `acme.com` are names. `Dutch banks` and `It` are not."""
    last = name.split()[-1]
    common = set(name_words(name)) <= STOP_WORDS and not name.isupper()
    return len(name) > 1 and not common and (not last.islower() or "." in last)


def all_seeds(
    seeds: Source | None,
    news: Source | None,
    keywords: Sequence[str],
    read: ReadOptions | None,
    device: Device,
    progress: Progress,
) -> pl.DataFrame:
    """The distinct seeds of a seeds table and of some articles. Either may be left out."""
    tables = [pl.DataFrame(schema=SCHEMA) if seeds is None else read_seeds(seeds, read)]
    if news is not None:
        found = roles(read_news(news, read).drop_nulls("date"), keywords, shipped_encoder(device), progress)
        tables.append(found.filter(pl.col("evidence") >= LEAST_EVIDENCE).select(*SCHEMA).cast(SCHEMA))
    wanted = distinct(pl.concat(tables))
    if news is not None and wanted.is_empty():
        about = f" in a story about {' or '.join(keywords)}" if keywords else ""
        raise GroundswellError(f"The news names no victim or attacker{about}. Add more articles, or use `seeds`.")
    return wanted
