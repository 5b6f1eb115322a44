"""Put a page together as one HTML file."""

from base64 import b64encode
from hashlib import sha256
from importlib.resources import files

import polars as pl
from jinja2 import Environment, StrictUndefined

from groundswell.report.blocks import pack
from groundswell.report.cells import json_array, json_object, json_value
from groundswell.report.evidence import gather
from groundswell.report.footer import MAIN_FACTS, footer
from groundswell.report.page import Page, Texts

_SCRIPTS = (
    "basics.js",
    "evidence.js",
    "plot.js",
    "timeline.js",
    "charts.js",
    "pointer.js",
    "save.js",
    "table.js",
    "main.js",
)


def render(page: Page) -> str:
    """The page as HTML that needs no other file and no network. The same page always gives the same text."""
    packed = pack([block for section in page.sections for block in section.blocks])
    behind_figures = [pl.Series([]) if figure.evidence is None else figure.evidence for figure in page.figures]
    figure_lists = pl.Series([rows.cast(pl.UInt32) for rows in behind_figures], dtype=pl.List(pl.UInt32))
    totals = [it.evidence_total or rows.len() for it, rows in zip(page.figures, behind_figures, strict=True)]
    texts = page.texts or Texts(pl.DataFrame(schema={"text": pl.String}))
    evidence = gather(texts, [figure_lists, *(one.rows["evidence"] for one in packed)])
    notices = [notice for notice in (page.run.get("notice"), page.notice) if notice]
    data = json_object(
        colours=json_value(dict(page.colours)),
        notices=json_value(notices),
        texts=evidence.texts,
        figures=json_object(totals=json_value(totals), evidence=evidence.lists[0]),
        blocks=json_array(
            json_object(settings=json_value(one.settings), rows=json_array(one.rows["json"].to_list()), evidence=lists)
            for one, lists in zip(packed, evidence.lists[1:], strict=True)
        ),
    )
    script, style = "\n".join(map(_asset, _SCRIPTS)), _asset("page.css")
    # Even if a text did become markup, the browser would run only our script and fetch nothing.
    policy = (
        f"default-src 'none'; script-src {_digest(script)}; style-src {_digest(style)}; "
        "img-src data:; base-uri 'none'; form-action 'none'"
    )
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    return environment.from_string(_asset("page.html")).render(
        page=page,
        notices=notices,
        footer=footer(page.run, texts.noun),
        main_facts=MAIN_FACTS,
        policy=policy,
        data=data,
        script=script,
        style=style,
    )


def _asset(name: str) -> str:
    return files("groundswell.report").joinpath("assets", name).read_text(encoding="utf-8")


def _digest(source: str) -> str:
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"
