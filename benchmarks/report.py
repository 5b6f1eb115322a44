"""How long a report takes to write and to draw, and how large it is, on generated posts."""

import argparse
import shutil
import tempfile
import time
from datetime import datetime
from pathlib import Path

import numpy as np
import polars as pl
from playwright.sync_api import sync_playwright

from groundswell.report import Bars, Figure, Page, Section, Table, Texts, Timeline, render


def generated_page(count: int) -> Page:
    """Two years of posts by day, class and topic, with every post named as evidence in each block."""
    random = np.random.default_rng(0)
    posts = pl.DataFrame(
        {
            "minute": random.integers(2 * 365 * 24 * 60, size=count),
            "label": pl.Series(["negative", "neutral", "positive"]).gather(random.integers(3, size=count)),
            "topic": random.integers(10, size=count),
            "entity": random.integers(5_000, size=count),
        }
    ).with_row_index("row")
    posts = posts.with_columns(
        date=datetime(2023, 1, 1) + pl.duration(minutes="minute"),
        text=pl.format("Post {} says something {} about firm {}." + " And so on." * 8, "row", "label", "entity"),
    )

    def counted(**keys: str | pl.Expr) -> pl.DataFrame:
        return posts.group_by(**keys, maintain_order=True).agg(value=pl.len(), evidence="row")

    day = pl.col("date").dt.date()
    blocks = [
        Timeline("Posts a day", counted(period=day, series="label")),
        Timeline("By topic", counted(pick="topic", period=day, series="label"), style="lines"),
        Bars("Topics", counted(label="topic")),
        Table("Firms", counted(firm="entity")),
    ]
    return Page(
        title="Generated posts",
        findings=[],
        figures=[Figure("Posts", count, posts["row"])],
        sections=[Section("All", blocks)],
        texts=Texts(posts, details=["label"]),
        run={},
    )


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--posts", type=int, nargs="+", default=[200, 1_000_000])
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for count in arguments.parse_args().posts:
            page, file = generated_page(count), Path(folder) / f"{count}.html"
            started = time.process_time()
            file.write_text(render(page), encoding="utf-8")
            written = time.process_time() - started
            tab = browser.new_page()
            tab.goto(file.as_uri())
            drawn = tab.evaluate(
                "new Promise(done => requestAnimationFrame(() => setTimeout(() => done(performance.now()))))"
            )
            size = file.stat().st_size / 1e6
            print(f"{count:>9,} posts: written in {written:.2f} CPU s, {size:.2f} MB, drawn in {drawn / 1000:.2f} s")


if __name__ == "__main__":
    main()
