"""Seeds: known incidents, each an entity and a date, that pick out the positive posts."""

from datetime import timedelta

import polars as pl

from groundswell.corpus import ReadOptions, Source, read_table
from groundswell.errors import GroundswellError
from groundswell.jobs.events.names import name_key, name_pattern, written_words

DAYS_BEFORE, DAYS_AFTER = 3, 7
SCHEMA = pl.Schema(
    {"entity": pl.String, "date": pl.Date, "role": pl.String, "sentence": pl.String, "article": pl.String}
)
ENTITY_COLUMNS = ("entity", "victim", "target", "organisation", "organization", "company", "name")


def read_seeds(source: Source, options: ReadOptions | None) -> pl.DataFrame:
    """A seeds table, the user's own or one that an earlier run wrote."""
    columns = {name: [name] for name in SCHEMA} | {
        "entity": ENTITY_COLUMNS,
        "date": ("date", "day", "when", "first_seen"),
    }
    table = read_table(source, columns, optional=("role", "sentence", "article"), dates=("date",), options=options)
    seeds = table.cast(SCHEMA).filter(pl.col("entity").is_not_null() | pl.col("date").is_not_null())
    if seeds.is_empty():
        raise GroundswellError("The seeds table has no rows. Add an entity and a date, or leave --seeds out.")
    for entity, date in seeds.select("entity", "date").iter_rows():
        if entity is None or date is None:
            missing = "entity" if entity is None else "date"
            raise GroundswellError(f'The seed "{entity or date}" has no {missing}. Fill it in, or remove the row.')
    return seeds


def distinct(seeds: pl.DataFrame) -> pl.DataFrame:
    """One row for each entity and day, however it was spelt."""
    keys = pl.Series([name_key(entity) for entity in seeds["entity"]], dtype=pl.String)
    return seeds.filter(pl.struct(keys, "date").is_first_distinct())


def match(seeds: pl.DataFrame, posts: pl.DataFrame) -> pl.DataFrame:
    """Add `rows`, `matches` and `note` to the seeds. `posts` has `row`, `date` and `wording`."""
    columns = {"day": pl.col("date").dt.date(), "lower": pl.col("wording").str.to_lowercase()}
    dated = posts.drop_nulls("date").select("row", "wording", **columns).sort("day", "row")
    days = dated["day"]
    rows, notes = [], []
    for entity, date in seeds.select("entity", "date").iter_rows():
        first = days.search_sorted(date - timedelta(DAYS_BEFORE), "left")
        window = dated[first : days.search_sorted(date + timedelta(DAYS_AFTER), "right")]
        # A pattern is slow to compile, and news gives thousands of seeds, so a plain search for one word comes first.
        likely = window.filter(
            window["lower"].str.contains(max(written_words(entity), key=len, default="").lower(), literal=True)
        )
        rows.append(
            likely["row"].filter(likely["wording"].str.contains(name_pattern(entity))).to_list() if len(likely) else []
        )
        notes.append(
            None if rows[-1] else "no post names it near this date" if len(window) else "no posts near this date"
        )
    return seeds.with_columns(
        matches=pl.Series(map(len, rows), dtype=pl.UInt32),
        note=pl.Series(notes, dtype=pl.String),
        rows=pl.Series(rows, dtype=pl.List(pl.UInt32)),
    )


def why_none_match(seeds: pl.DataFrame, posts: pl.DataFrame) -> str:
    days = posts["date"].dt.date().drop_nulls().sort()
    if days.is_empty():
        return "No seed matches a post, as the posts have no dates. Name them with --date-column, or run without seeds."
    wanted = seeds["date"].sort()
    if wanted[-1] + timedelta(DAYS_AFTER) < days[0] or wanted[0] - timedelta(DAYS_BEFORE) > days[-1]:
        return (
            f"No seed matches a post: the seeds' dates ({wanted[0]} to {wanted[-1]}) are outside the posts' range "
            f"({days[0]} to {days[-1]}). Correct the dates, or run without seeds."
        )
    for entity, date in seeds.select("entity", "date").head(100).iter_rows():
        naming = posts.filter(pl.col("wording").str.contains(name_pattern(entity)))["date"].dt.date().drop_nulls()
        if len(naming):
            return (
                f'No seed matches a post: "{entity}" is dated {date}, but the nearest post that names it is from '
                f"{min(naming, key=lambda day: abs(day - date))}. Give dates from {DAYS_AFTER} days before the posts "
                f"to {DAYS_BEFORE} days after."
            )
    return (
        f'No seed matches a post: none of the posts names "{seeds["entity"][0]}". Check the spelling of the entities.'
    )
