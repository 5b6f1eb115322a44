"""Sheets to one frame of posts."""

from collections.abc import Sequence
from functools import reduce
from itertools import chain

import polars as pl

from groundswell.corpus import roles
from groundswell.corpus.corpus import PART, Corpus, Part, count_reasons, describe, row_ids, stack
from groundswell.corpus.dates import CLOCK_ONLY, UTC, parse_dates
from groundswell.corpus.names import DELETED, PAPERS, POSTS, find, find_all, key
from groundswell.corpus.options import ReadOptions
from groundswell.corpus.reposts import REPOST, completed
from groundswell.corpus.sheet import SKIP, Sheet
from groundswell.corpus.sources import Source, read_sheets
from groundswell.corpus.values import as_text
from groundswell.errors import GroundswellError

_PRIVATE = ["private", "direct"]
_ALTERNATIVE_TEXTS = [*POSTS["text"][: POSTS["text"].index("text") + 1], "body", "selftext"]
_REDDIT_MARKS = ["selftext", "subreddit", "num_comments", "comms_num"]
_FALSE = ["false", "no", "n", "f", "0", "0.0", "na", "nan", "none", "null"]


def read_posts(source: Source, options: ReadOptions | None = None, *, distinct_by: str | None = None) -> Corpus:
    """Columns: id, date, text, author, url, is_repost, then the user's own. Raises if no post can be used.

    Rows that differ in the column `distinct_by` are not duplicates of each other.
    """
    options = options or ReadOptions()
    return posts_from(read_sheets(source, options, list(chain(*POSTS.values()))), options, distinct_by).usable()


def posts_from(sheets: Sequence[Sheet], options: ReadOptions, distinct_by: str | None = None) -> Corpus:
    parts = [_part(sheet, options) for sheet in sheets]
    frame, own, input_names = stack(parts, absorbed=("id", "date", "text"))
    identity = ["id", "text", "date", "is_repost"]
    if distinct_by and (found := find(list(input_names), [distinct_by])):
        identity = list(dict.fromkeys([*identity, input_names[found]]))
    frame = frame.with_columns(pl.col("id").fill_null(row_ids(frame)))
    if options.include_private:
        frame = frame.with_columns(pl.col(SKIP).replace("private", None))
    reasons = frame[SKIP].drop_nulls().to_list()
    frame = completed(frame.filter(pl.col(SKIP).is_null()).drop(SKIP, PART))
    if frame["id"].n_unique() < frame.height:
        # A spreadsheet rounds many ids to one 1.29E+18, and reposts share their text.
        rounded = pl.when(pl.col("id").str.contains(r"(?i)^[\d.,]+e\+\d+$")).then("author").alias(SKIP)
        distinct = frame.filter(pl.struct(*identity, rounded).is_first_distinct())
        reasons += ["duplicate"] * (frame.height - distinct.height)
        frame = distinct
    reasons += ["empty"] * frame["text"].null_count()
    return Corpus("posts", frame, own, count_reasons(reasons), *describe(parts), input_names)


def _part(sheet: Sheet, options: ReadOptions) -> Part:
    has_abstracts = sheet.kind is None and find(sheet.table.columns, PAPERS["abstract"][:3])
    choices = roles.candidates(sheet, POSTS, options)
    if not options.text_column and (
        sheet.kind == "papers" or (has_abstracts and all(key(name) == "title" for name in choices["text"]))
    ):
        raise GroundswellError(
            f"{sheet.name}: holds papers, not posts. Run ideas on it, or name a column with --text-column."
        )
    taken = {role: columns[0] for role, columns in choices.items() if columns and role != "date"}
    if "text" not in taken and sheet.table.height:
        raise roles.missing(sheet, "text")
    dates, date_column, notes = _dates(sheet, choices["date"], options)
    if date_column:
        taken["date"] = date_column
    frame = pl.DataFrame(
        {
            "id": roles.text_of(sheet, taken.get("id")),
            "date": dates,
            "text": _text(sheet, taken.get("text"), options),
            **{role: roles.text_of(sheet, taken.get(role)) for role in ("author", "url", "is_repost")},
            SKIP: roles.skip_reasons(sheet),
        }
    )
    text = pl.col("text").str.strip_chars()
    visibility = roles.text_of(sheet, find(sheet.table.columns, ["visibility"])).str.to_lowercase()
    frame = frame.with_columns(
        is_repost=(~pl.col("is_repost").str.to_lowercase().is_in(_FALSE) | text.str.contains(REPOST)).fill_null(False),
        **{
            SKIP: pl.coalesce(
                SKIP,
                pl.when(text.is_in(DELETED)).then(pl.lit("deleted")),
                pl.when(pl.lit(visibility).is_in(_PRIVATE)).then(pl.lit("private")),
            )
        },
    )
    return Part(sheet, frame, {role: taken[role] for role in POSTS if role in taken}, notes)


def _text(sheet: Sheet, column: str | None, options: ReadOptions) -> pl.Series:
    """A table that mixes kinds of post, such as comments and submissions, has each text in one of several columns."""
    columns = sheet.table.columns
    alternatives = find_all(columns, _ALTERNATIVE_TEXTS)
    if options.text_column or column not in alternatives:
        return roles.exact_text_of(sheet, column)
    texts = [roles.exact_text_of(sheet, it) for it in alternatives if key(it) != "selftext"]
    if find(columns, _REDDIT_MARKS):
        title, body = (pl.lit(roles.text_of(sheet, find(columns, [name]))) for name in ("title", "selftext"))
        body = pl.when(title.is_null() | ~body.is_in(DELETED)).then(body)
        submissions = pl.concat_str(title, body, separator="\n\n", ignore_nulls=True).replace("", None)
        texts.append(pl.select(submissions).to_series())
    return reduce(pl.Series.fill_null, texts)


def _dates(sheet: Sheet, columns: Sequence[str], options: ReadOptions) -> tuple[pl.Series, str | None, list[str]]:
    """The dates from the first column that holds any, its name, and a note on values that are not dates."""
    notes: list[str] = []
    for column in columns:
        values = _with_clock(sheet, column)
        dates = parse_dates(values, sheet.name, options.date_order)
        bad = roles.text_of(sheet, column).filter(dates.is_null()).drop_nulls() if dates.has_nulls() else dates.clear()
        if len(bad) and options.date_column and not dates.count():
            raise GroundswellError(
                f'{sheet.name}: "{column}" holds no dates, but values such as "{bad[0][:40]}". '
                "Name another column with --date-column."
            )
        share = f"{len(bad):,} of {len(dates):,} posts"
        note = [f'{share} have no date, as "{column}" holds values such as "{value[:40]}".' for value in bad.head(1)]
        if dates.count():
            return dates, column, note
        notes = notes or note
    return roles.text_of(sheet, None).cast(pl.Int64).cast(UTC), None, notes


def _with_clock(sheet: Sheet, column: str) -> pl.Series:
    """Some exports keep the time of day in a column of its own."""
    values, clock_column = sheet.table[column], find(sheet.table.columns, ["time"])
    if clock_column in (None, column) or values.dtype not in (pl.String, pl.Date, pl.Datetime):
        return values
    # A spreadsheet gives each day a midnight, and each time of day the date of its epoch.
    days = as_text(values).str.replace(r" 00:00:00(?:\.0+)?$", "")
    clock = roles.text_of(sheet, clock_column).str.replace(r"^(?:1899-12-3[01]|1904-01-01) ", "")
    if not clock.str.contains(CLOCK_ONLY).all() or not days.str.contains(r"^[^:]*[^\d:.][^:]*$|\..*\.").all():
        return values
    return days + (" " + clock).fill_null("")
