"""The sentiment report."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import polars as pl

from groundswell.analysis.periods import Calendar
from groundswell.jobs.sentiment.analysis import Analysis
from groundswell.jobs.sentiment.classifier.scores import LABELS
from groundswell.jobs.sentiment.findings import findings, left_out, movement, sureness, when
from groundswell.jobs.sentiment.themes.summary import NO_THEME
from groundswell.jobs.sentiment.trends.series import BLANK, Series, within
from groundswell.jobs.sentiment.trends.shares import COUNTS, Z_LEVEL, Z_MARGIN
from groundswell.report import (
    Bars,
    Block,
    Changes,
    Count,
    Estimate,
    Facet,
    Figure,
    Labelling,
    Matrix,
    Page,
    Section,
    Table,
    Texts,
    Timeline,
    input_names,
)

_TOPICS_IN_A_TITLE, _SHIFTS_EXPLAINED, _FEWEST_TO_COMPARE = 2, 100, 5


def page(analysis: Analysis, run: Mapping[str, Any]) -> Page:
    splits = _splits(analysis)
    has_themes, calendar = not analysis.themes.sizes.is_empty(), analysis.series.calendar
    sections = {
        "Over time": _over_time(analysis) if calendar else [],
        "Side by side": _side_by_side(analysis, splits),
        "Themes": _themes(analysis, splits) if has_themes else [],
        "Shifts": _shifts(analysis) if len(analysis.shifts) else [],
        "Improve this report": _answers(analysis),
    }
    return Page(
        title=_title(analysis, run),
        subtitle=f"{calendar.zone} time" if calendar and (calendar.zone != "UTC" or calendar.period == "hour") else "",
        findings=findings(analysis, run),
        caveat=" ".join(["The shares describe these posts, not all people.", *sureness(analysis, run)]),
        left_out=left_out(run),
        figures=[
            Figure("Topic mentions" if len(run["options"]["topics"]) > 1 else "Posts"),
            *(Figure(name.title(), Count(where={"label": name}, share=["label"])) for name in LABELS),
        ],
        sections=[Section(title, blocks) for title, blocks in sections.items() if blocks and run["scored"]],
        texts=Texts(
            [partial(_rows, read, analysis.series, splits) for read in analysis.scored],
            facets=[Facet("label", "Feeling", LABELS), *splits, *_theme_facets(analysis)],
            details=["author", *(facet.name for facet in splits), "label", "confidence", "theme"],
            period=analysis.period or "day",
        ),
        estimate=_estimate(analysis, run),
        colours={"negative": "red", "neutral": "grey", "positive": "blue"},
        run=run,
    )


def _title(analysis: Analysis, run: Mapping[str, Any]) -> str:
    *topics, last = analysis.names["topic"].drop_nulls().unique(maintain_order=True).to_list() or [None]
    if last is None:
        return f"Sentiment in {input_names(run) or 'the posts'}"
    if len(topics) > _TOPICS_IN_A_TITLE:
        topics, last = topics[:_TOPICS_IN_A_TITLE], f"{len(topics) + 1 - _TOPICS_IN_A_TITLE:,} others"
    return "Sentiment toward " + " and ".join(filter(None, [", ".join(topics), last]))


def _splits(analysis: Analysis) -> list[Facet]:
    """The ways in which the run divides the posts: by topic, and by each column of groups."""
    names, facets = analysis.names, []
    if names["topic"].n_unique() > 1:
        topics = names.select(key="topic", aliases=pl.concat_list("topic"))
        facets.append(Facet("topic", "Topic", topics, filter=True))
    for number, column in enumerate(analysis.series.group_by):
        groups = names.filter(group_by=column).select(key="group")
        facets.append(Facet(f"group{number}", column[:1].upper() + column[1:], groups, filter=True))
    return facets


def _theme_facets(analysis: Analysis) -> list[Facet]:
    examples = analysis.themes.sizes.filter(series=0).select("theme", note="example")
    themes = analysis.themes.names.join(examples, "theme", "left", maintain_order="left")
    themes = themes.select("name", "note", key=pl.col("theme").cast(pl.String))
    mains = pl.concat([themes.drop("note"), pl.DataFrame({"name": NO_THEME, "key": NO_THEME})])
    return [
        Facet("theme", "Theme", themes, summary=True),
        Facet("feeling", "Feeling toward the theme", LABELS),
        Facet("main_theme", "Main theme", mains),
    ]


def _rows(read: Callable[[], pl.DataFrame], series: Series, splits: list[Facet]) -> pl.DataFrame:
    """Topics and groups that differ only in case take the spelling of their series."""
    spelled = {}
    for facet in splits:
        keys = pl.DataFrame(facet.values)["key"].drop_nulls().unique()
        own = pl.col("topic") if facet.name == "topic" else pl.col(facet.name.removeprefix("group")).fill_null(BLANK)
        spelled[facet.name] = own.str.to_uppercase().replace_strict(keys.str.to_uppercase(), keys, default=None)
    calendar = series.calendar or Calendar("day")
    return read().with_columns(
        pl.col("main_theme").cast(pl.String).fill_null(NO_THEME),
        date=pl.col("date").dt.convert_time_zone(calendar.zone),
        period=calendar.start_of(within(series.span)),
        confidence=pl.max_horizontal(LABELS).round(2),
        **spelled,
    )


def _opening_series(analysis: Analysis, table: pl.DataFrame) -> pl.DataFrame:
    """With each row's series as `name`, and as the columns that say which posts it opens."""
    groups = {
        f"_group{number}": pl.when(pl.col("group_by") == column).then("group")
        for number, column in enumerate(analysis.series.group_by)
    }
    return analysis.named(table).with_columns(_topic="topic", **groups)


def _estimate(analysis: Analysis, run: Mapping[str, Any]) -> Estimate:
    corrections, correction = None, analysis.correction
    if correction:
        series = analysis.shares["series"].to_numpy()
        # As in the timeline table, a part is set against its series' dated posts.
        dated = analysis.timeline.group_by("series").agg(pl.sum("posts", *COUNTS))
        corrections = _opening_series(analysis, analysis.shares.update(dated, "series")).with_columns(
            offset=correction.offset[series],
            variance=correction.variance[series],
            counted=pl.concat_list(pl.col(COUNTS) / pl.col("posts")),
        )
    return Estimate(
        facet="label",
        z=Z_LEVEL,
        z_margin=Z_MARGIN,
        model_error=run["share_error"]["level"],
        corrections=corrections,
        part_error=run["share_error"]["for_spread"],
        blank=correction.blank if correction else 0,
    )


def _told_shifts(analysis: Analysis) -> pl.DataFrame:
    shifts = _opening_series(analysis, analysis.shifts)
    told = [f"{it['name']}: {movement(it)} {when(it['period'], analysis.period)}" for it in shifts.to_dicts()]
    return shifts.with_columns(told=pl.Series(told, dtype=pl.String), _label="label", _start="period", _end="until")


def _shift_flags(analysis: Analysis) -> pl.DataFrame:
    points = ((100 * pl.col("after") + 0.5).floor() - (100 * pl.col("before") + 0.5).floor()).cast(int)
    way = pl.when(points > 0).then(pl.lit("up")).otherwise(pl.lit("down"))
    label = pl.format("{} {} {} points", pl.col("label").str.to_titlecase(), way, points.abs())
    return _told_shifts(analysis).with_columns(label=label, _note=pl.col("told") + ".")


def _over_time(analysis: Analysis) -> list[Block]:
    usual = pl.format("Usually there are about {}.", pl.col("usual").round().cast(int))
    surges = _opening_series(analysis, analysis.surges).with_columns(
        label=pl.lit("A jump in posts"), _start="period", _end="until", _note=usual
    )
    return [
        Timeline(
            "Share of posts",
            Count(series="label", share=["label"]),
            caption="Bands show what chance can do: where they do not overlap, periods differ. Flags mark shifts.",
            style="lines",
            flags=_shift_flags(analysis),
            empty="No dated post is left.",
        ),
        Timeline("Number of posts", Count(series="label"), flags=surges, empty="No dated post is left."),
    ]


def _side_by_side(analysis: Analysis, splits: list[Facet]) -> list[Block]:
    blocks: list[Block] = []
    for facet in splits:
        count, name = Count(by=facet.name, series="label", share=["label"]), facet.label.lower()
        ranges = "After each share is the range that people reading the same posts would probably find."
        blocks.append(Bars(f"By {name}", count, caption="The most negative first, and those with very few posts last."))
        blocks.append(Table(f"Shares by {name}", count, caption=ranges))
        if analysis.period:
            compared = Count(series=facet.name, pick="label", share=["label"], compare=True)
            blocks.append(
                Timeline(
                    f"Compare by {name} over time",
                    compared,
                    caption="The share of each one's posts that have the feeling. You can add any words to look for.",
                    style="lines",
                    picker="Feeling",
                    flags=_shift_flags(analysis),
                    fewest=_FEWEST_TO_COMPARE,
                    empty="Too few dated posts are left to compare.",
                )
            )
    return blocks


def _themes(analysis: Analysis, splits: list[Facet]) -> list[Block]:
    blocks: list[Block] = [
        Bars(
            "What people talk about",
            Count(by="theme", series="feeling"),
            caption="A post can have several themes, each with its own feeling.",
            value_label="Posts",
        ),
        Table("Feeling toward each theme", Count(by="theme", series="feeling", share=["feeling"])),
    ]
    blocks += [
        Matrix(
            f"Themes by {facet.label.lower()}",
            Count(by="theme", series=facet.name, share=["theme"]),
            value_label="Share of the column's posts",
        )
        for facet in splits
    ]
    apart = _opening_series(
        analysis, analysis.themes.named(analysis.themes.sizes.drop_nulls("apart")).rename({"name": "called"})
    )
    if len(apart):
        apart = apart.sort(pl.col("apart_elsewhere") - pl.col("apart_share"), maintain_order=True).select(
            pl.col("name").alias("where"),
            pl.col("called").alias("theme"),
            "^_.*$",
            feeling="apart",
            here="apart_share",
            elsewhere="apart_elsewhere",
            _theme="theme",
            _feeling="apart",
        )
        caption = "The share of posts with that feeling toward the theme, where it is clearly above the rest."
        blocks.append(Table("What sets each apart", apart, caption=caption, percent=["here", "elsewhere"]))
    if analysis.period:
        blocks.append(
            Timeline(
                "Compare themes over time",
                Count(series="theme", share=["theme"], compare=True),
                caption="The share of posts that have each theme. You can add any words to look for.",
                style="lines",
                fewest=_FEWEST_TO_COMPARE,
                empty="Too few dated posts are left to compare.",
            )
        )
    return blocks


def _shifts(analysis: Analysis) -> list[Block]:
    shifts, themes = _told_shifts(analysis), analysis.themes
    leading = themes.named(themes.leading_drivers()).group_by("shift").agg(mainly=pl.col("name").str.join("; "))
    table = shifts.join(leading, "shift", "left", maintain_order="left").select(
        pl.col("name").alias("where"),
        pl.col("period").alias("when"),
        pl.col("label").alias("feeling"),
        "before",
        "after",
        (100 * (pl.col("after") - pl.col("before"))).round(1).alias("points"),
        *(["mainly"] if len(leading) else []),
        "^_.*$",
        _note=pl.col("told") + ". These are its posts from then on.",
    )
    caption = "Each compares the share in the steady stretch before a date with the stretch after it."
    blocks: list[Block] = [
        Table(
            "Shifts, clearest first",
            table,
            caption=caption,
            percent=["before", "after"],
            empty="No shift was found here.",
        )
    ]
    if len(themes.drivers):
        before, after = ((100 * pl.col(name)).round(1) for name in ("before", "after"))
        bars = shifts.head(_SHIFTS_EXPLAINED).select("shift", "^_.*$", series="label", _pick="told")
        bars = bars.join(themes.named(themes.drivers), "shift", maintain_order="left_right").with_columns(
            label="name",
            value=pl.col("points").round(1),
            _main_theme=pl.col("theme").cast(pl.String).fill_null(NO_THEME),
            _note=pl.format("Posts with this feeling and main theme went from {}% to {}% of all.", before, after),
        )
        rest = f" The first {_SHIFTS_EXPLAINED} shifts are here." if len(shifts) > _SHIFTS_EXPLAINED else ""
        caption = f"Each post counts under its main theme, so the bars add up to the shift.{rest}"
        blocks.append(
            Bars(
                "The themes behind a shift",
                bars,
                caption=caption,
                picker="Shift",
                value_label="Change in points",
                empty="No shift was found here.",
            )
        )
    return blocks


def _answers(analysis: Analysis) -> list[Block]:
    blocks: list[Block] = [
        Labelling(
            "Label some posts",
            analysis.to_label,
            choices={label.title(): label for label in LABELS},
            caption="These are a random sample. Label them in order, the more the better, "
            "and the next report's shares will be corrected and their ranges narrower. Keys 1, 2 and 3 work too.",
            empty="Every post is labelled.",
        )
    ]
    if len(analysis.themes.names):
        blocks.append(
            Changes(
                "Your changes to the themes",
                analysis.themes.names,
                facet="theme",
                parameter="themes",
                caption="Open a theme to rename, merge or dismiss it. Saved themes also make next month comparable.",
                empty="No changes yet.",
            )
        )
    return blocks
