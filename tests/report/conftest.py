"""A page with one block of each kind, and a browser to open pages in."""

import json
import re
import shutil
from datetime import UTC, date, datetime

import polars as pl
import pytest

from groundswell.report import Bars, Figure, Matrix, Page, Scatter, Section, Table, Texts, Timeline, render

CHROMIUM_FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


def sample_page(name="Acme"):
    """`name` stands in every place that a user's text can reach."""
    posts = pl.DataFrame(
        {
            "text": [f"😀😀 Initech and {name} are down", "All is well again", "Globex lost my order", "No news"],
            "title": [name, None, None, None],
            "date": [datetime(2024, 3, day, 9, 30, tzinfo=UTC) for day in (1, 1, 2, 3)],
            "url": ["https://example.org/1", "javascript:alert(1)", " data:text/html,x", name],
            "author": [name, "user_2", "user_3", None],
        }
    )
    spans = pl.DataFrame({"row": [0, 0], "start": [3, 3], "end": [10, 14], "kind": [name, "wide"]})
    days = pl.DataFrame(
        {
            "pick": [name] * 4 + ["Globex"],
            "period": [date(2024, 3, day) for day in (1, 1, 2, 3, 2)],
            "series": [name, "good", name, name, name],
            "value": [1, 1, 1, 2, 1],
            "mark": [None, None, name, None, None],
            "evidence": [[0], [1], [2], [3, 0], [2]],
        }
    )
    shares = days.with_columns(value=pl.col("value") / 4, low=pl.col("value") / 5, high=pl.col("value") / 3)
    named = pl.DataFrame(
        {"label": [name, "Globex", "Émile"], "value": [9.0, -2.0, 10.0], "x": [1, 5, 9], "evidence": [[0], [2], []]}
    ).with_columns(note=pl.lit(name), highlight=pl.lit("LOST"))
    rows = pl.DataFrame(
        {
            "entity": [name, "Émile", *(f"Firm {number}" for number in range(28))],
            name: [9, None, *range(100, 128)],
            "url": ["javascript:alert(1)", "https://example.org/2", *[None] * 28],
            "evidence": [[0, 1], [2], *[[]] * 28],
        }
    )
    blocks = [
        Timeline(name, days, value_label=name, picker=name, caption=name),
        Timeline("Shares", shares, style="lines", percent=True),
        Bars("Ranked", named, value_label=name),
        Matrix("Links", named.with_columns(row="label", column=pl.col("label").reverse()), row_label=name),
        Scatter("Spread", named, x_label=name, diagonal=True),
        Table("Entities", rows),
        Bars("Nothing", named.clear(), empty=name),
    ]
    return Page(
        title=name,
        subtitle=name,
        notice=name,
        caveat=name,
        findings=[f"{name} was down."],
        figures=[Figure(name, 4, pl.Series([0, 1, 2, 3])), Figure("Share", name)],
        sections=[Section(name, blocks, intro=name)],
        texts=Texts(posts, details=["author"], spans=spans),
        colours={name: "red"},
        run={"inputs": [{"name": name}], "read": 4, "skipped": {name: 2}, "model": name},
    )


@pytest.fixture
def sample():
    return sample_page


@pytest.fixture
def data_of():
    """The data inside a rendered page, with each block's rows as dicts that hold their texts."""

    def read(html):
        data = json.loads(re.search(r'<script type="application/json" id="data">(.*?)</script>', html, re.S)[1])
        texts = data["texts"]["rows"]
        for block in data["blocks"]:
            block["rows"] = [
                dict(zip(block["settings"]["columns"], cells, strict=True), texts=[texts[slot][0] for slot in slots])
                for cells, slots in zip(block["rows"], block["evidence"], strict=True)
            ]
        return data

    return read


@pytest.fixture(scope="session")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if path is None:
        pytest.skip("Chromium is not on PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=CHROMIUM_FLAGS)


@pytest.fixture(scope="session")
def context(browser):
    return browser.new_context(offline=True)


@pytest.fixture
def show(context, tmp_path):
    """Open a page from a file. The test fails on any console message, script error, pop-up or other request."""
    tab, file, trouble = context.new_page(), tmp_path / "report.html", []
    tab.on("console", lambda message: trouble.append(message.text))
    tab.on("pageerror", lambda error: trouble.append(str(error)))
    tab.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
    tab.on("request", lambda request: request.url == file.as_uri() or trouble.append(request.url))

    def open_page(page, width=1000):
        file.write_text(render(page), encoding="utf-8")
        tab.set_viewport_size({"width": width, "height": 800})
        tab.goto(file.as_uri())
        return tab

    yield open_page
    tab.close()
    assert trouble == []
