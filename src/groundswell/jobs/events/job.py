"""The events job, from posts to ranked incidents."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import polars as pl

from groundswell.corpus import Corpus, ReadOptions, Source, carry, read_posts, read_table
from groundswell.errors import GroundswellError
from groundswell.jobs.events import incidents
from groundswell.jobs.events import seeds as seed_tables
from groundswell.jobs.events.candidates import Candidates
from groundswell.jobs.events.evaluate import THRESHOLD
from groundswell.jobs.events.known import known_posts
from groundswell.jobs.events.labels import attach, read_labels
from groundswell.jobs.events.methods.lstm import LstmOptions
from groundswell.jobs.events.model import EventModel, new_method
from groundswell.jobs.events.news import read_news, seeds_from_news
from groundswell.jobs.events.reader import shipped_reader
from groundswell.jobs.events.result import EventsResult
from groundswell.jobs.events.wording import has_keyword, wording
from groundswell.progress import Progress, silent
from groundswell.result import run_record

_MENTIONS = ("id", "date", "text", "score", "is_event", "entity", "incident", "is_repost", "seed", "url")


def events(
    posts: Source,
    *,
    keywords: str | Sequence[str] = (),
    seeds: Source | None = None,
    news: Source | None = None,
    labels: Source | None = None,
    watchlist: Source | None = None,
    method: str = "encoder",
    prior: float | None = None,
    prior_weight: float | None = None,
    lstm: LstmOptions | None = None,
    model: str | Path | None = None,
    read: ReadOptions | None = None,
    progress: Progress = silent,
) -> EventsResult:
    """Find the posts that report a real incident, and group them into incidents.

    The posts with one of the `keywords` are the candidates. `seeds` (entity, date), `news` (dated articles) and
    `labels` (a filled-in `to_label`) each teach the model which events are meant. `model` applies a saved one instead.
    """
    teaching = {"seeds": seeds, "news": news, "labels": labels, "prior": prior, "prior_weight": prior_weight}
    _check(method, model, teaching)
    saved = EventModel.load(Path(model).expanduser()) if model is not None else None
    keywords = ([keywords] if isinstance(keywords, str) else list(keywords)) or list(saved.keywords if saved else ())
    scorer = saved.method if saved else new_method(method, keywords, lstm)
    watched = _read_watchlist(watchlist, read)
    corpus = read_posts(posts, read)
    found, own = _with_keyword(corpus, keywords)
    answers = attach(read_labels(labels, read), found) if labels is not None else None
    matched = _matched_seeds(seeds, news, found, keywords, read, progress)

    known = known_posts(matched, found["wording"], answers)
    candidates = Candidates(found["wording"], scorer, progress)
    fitted = saved or EventModel(scorer, keywords, candidates.learn(known, prior, prior_weight))
    scores = candidates.scores(known)
    found = found.join(scores, on="wording", maintain_order="left").with_columns(is_event=pl.col("score") >= THRESHOLD)
    mentions, ranked = _grouped(_named(found, matched), watched, progress)

    asked = found.unique("wording", keep="first", maintain_order=True).join(
        candidates.to_label(known), on="wording", maintain_order="right"
    )
    options = {"keywords": keywords, **teaching, "watchlist": watchlist, "lstm": lstm, "model": model}
    run = run_record(
        "events",
        corpus,
        options | {"method": scorer.name},
        model=scorer.name + (", saved" if saved else ", adapted" if len(known) or prior else ", as shipped"),
        prior=fitted.prior,
        prior_is="saved" if saved else "estimated" if prior is None else "given",
        candidates=found.height,
        without_keyword=corpus.read - found.height,
        undated=found["date"].null_count(),
        watchlist_incidents=ranked["watchlist"].count(),
        labels_used=int(known["answered"].sum()),
        labels_unmatched=0 if answers is None else answers["wording"].null_count(),
        changed_by_teaching=candidates.changed(found) if len(known) else None,
    )
    return EventsResult(
        run,
        mentions=carry(mentions.select(_MENTIONS), own),
        incidents=ranked.drop("group", "rows"),
        seeds=matched.drop("rows"),
        to_label=asked.select("id", "date", "text", label=pl.lit(None, pl.String)),
        model=fitted,
        evidence={"incidents": ranked["rows"], "seeds": matched["rows"], "to_label": asked["row"]},
    )


def _check(method: str, model: str | Path | None, teaching: dict[str, Any]) -> None:
    given = [name.replace("_", "-") for name, value in teaching.items() if value is not None]
    if model is not None and (given or method != "encoder"):
        option = given[0] if given else "method"
        raise GroundswellError(f"--model applies a saved model as it is. Leave out either --model or --{option}.")
    if method in ("lstm", "ngrams") and not {"seeds", "news", "labels"} & set(given):
        raise GroundswellError(f"The {method} method learns only from examples. Give it --seeds, --news or --labels.")
    if teaching["prior"] is not None and not 0 < teaching["prior"] < 1:
        raise GroundswellError("The prior is the share of posts that report an incident. Give one between 0 and 1.")
    if teaching["prior_weight"] is not None and not 0 <= teaching["prior_weight"] <= 1e6:
        raise GroundswellError("Give a prior weight between 0 and 1,000,000.")


def _read_watchlist(source: Source | None, read: ReadOptions | None) -> list[str]:
    if source is None:
        return []
    columns = {"entity": (*seed_tables.ENTITY_COLUMNS, "watchlist", "text")}
    return read_table(source, columns, options=read)["entity"].unique(maintain_order=True).to_list()


def _with_keyword(corpus: Corpus, keywords: Sequence[str]) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The candidates, and the user's own columns for them."""
    found = corpus.frame.filter(has_keyword(pl.col("text"), keywords))
    if found.is_empty():
        raise GroundswellError(
            f"None of the {corpus.read:,} posts has a word that starts with {' or '.join(keywords)}. "
            "Try another --keyword, or leave it out."
        )
    posts = found.select("id", "date", "text", "url", "is_repost", wording=wording(pl.col("text")))
    return posts.with_row_index("row"), found.select(corpus.own_columns)


def _matched_seeds(
    seeds: Source | None,
    news: Source | None,
    posts: pl.DataFrame,
    keywords: Sequence[str],
    read: ReadOptions | None,
    progress: Progress,
) -> pl.DataFrame:
    tables = [pl.DataFrame(schema=seed_tables.SCHEMA)]
    if seeds is not None:
        tables.append(seed_tables.read_seeds(seeds, read))
    if news is not None:
        tables.append(seeds_from_news(read_news(news, read), keywords, shipped_reader(), progress))
    matched = seed_tables.match(seed_tables.distinct(pl.concat(tables)), posts)
    if news is not None and matched.is_empty():
        about = f" in a story about {' or '.join(keywords)}" if keywords else ""
        raise GroundswellError(f"The news names no victim or attacker{about}. Add more articles, or use --seeds.")
    if len(matched) and not matched["matches"].sum():
        raise GroundswellError(seed_tables.why_none_match(matched, posts))
    return matched


def _named(posts: pl.DataFrame, seeds: pl.DataFrame) -> pl.DataFrame:
    """Add `seed` and `entity`. Where the tagger finds no victim, the seed that the post matched names it."""
    matches = seeds.select("role", seed="entity", row="rows").explode("row").drop_nulls("row")
    posts = posts.join(matches.unique("row", keep="first"), on="row", how="left", maintain_order="left")
    by_seed = (pl.col("victims").list.len() == 0) & pl.col("seed").is_not_null() & pl.col("role").ne_missing("attacker")
    posts = posts.with_columns(victims=pl.when(by_seed).then(pl.concat_list("seed")).otherwise("victims"))
    return posts.with_columns(entity=incidents.commonest_spellings(posts["victims"].list.first()))


def _grouped(posts: pl.DataFrame, watched: Sequence[str], progress: Progress) -> tuple[pl.DataFrame, pl.DataFrame]:
    progress("Grouping incidents", 0, 0)
    ranked = incidents.summarise(incidents.group(posts.filter("is_event")), watched)
    members = ranked.select("incident", row="rows").explode("row")
    return posts.join(members, on="row", how="left", maintain_order="left"), ranked
