"""A page description goes in, and one self-contained HTML file comes out.

    posts = posts.with_row_index("row")  # Evidence is named by row number.
    by_day = (
        posts.sort("score", descending=True, maintain_order=True)  # Best evidence first.
        .group_by(period=pl.col("date").dt.date(), series="label", maintain_order=True)
        .agg(value=pl.len(), evidence="row")
    )
    page = Page(
        title="Sentiment",
        findings=["Negative posts doubled on 3 March."],
        figures=[Figure("Posts", posts.height, posts["row"])],
        sections=[Section("Over time", [Timeline("Posts a day", by_day, value_label="Posts")])],
        texts=Texts(posts, details=["author", "label", "score"]),
        colours={"negative": "red", "neutral": "grey", "positive": "blue"},
        run=result.run,
    )
    html = render(page)

`page.py` lists the columns that each kind of block takes.
"""

from groundswell.report.html import render
from groundswell.report.page import Bars, Block, Colour, Figure, Matrix, Page, Scatter, Section, Table, Texts, Timeline

__all__ = [
    "Bars",
    "Block",
    "Colour",
    "Figure",
    "Matrix",
    "Page",
    "Scatter",
    "Section",
    "Table",
    "Texts",
    "Timeline",
    "render",
]
