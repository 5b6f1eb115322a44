"""The files that the manual's examples name, cut from the invented demo corpus. Add any that a new one needs."""

import gzip
from importlib.resources import files

import polars as pl

CORPUS = files("groundswell") / "demo" / "corpus"
FEELINGS = {"negative": "I hate the {}", "neutral": "The {} is on the table", "positive": "I love the {}"}


def write_inputs(folder, page):
    attacks = pl.read_csv(CORPUS / "attacks.csv").head(24)
    opinions = pl.read_csv(CORPUS / "opinions.csv").head(12)
    renamed = pl.col("text").str.replace_many({"Plimnote": "Acme", "Zorvik": "Globex"})
    posts = pl.concat([attacks, opinions.with_columns(renamed)]).with_columns(
        country=pl.when(pl.int_range(pl.len()) % 2 == 0).then(pl.lit("FR")).otherwise(pl.lit("NZ"))
    )
    papers = pl.read_csv(CORPUS / "papers.csv").gather_every(18)
    phrases = papers.select("id", aspect=pl.lit("focus"), phrase=pl.col("title").str.extract(r"^(\S+ \S+)"))
    things = ("app", "bag", "cable", "lamp", "map", "phone")
    labelled = pl.DataFrame(
        [{"text": text.format(thing), "label": label} for label, text in FEELINGS.items() for thing in things]
    )
    reports = attacks.select("id", label=pl.col("text").str.contains("Vexmoor").cast(pl.Int8))
    faces = "".join(f'{{"text": "{text}"}}\n' for text in ["I love the app :)", "I hate the app :("] * 30)
    ris = "TY  - JOUR\nTI  - {title}\nAB  - {abstract}\nPY  - {year}\nJO  - {venue}\nER  - \n"
    contents = {
        **dict.fromkeys(["posts.csv", "new-posts.csv", "today.csv", "tickets.csv"], posts.write_csv()),
        **dict.fromkeys(["papers.csv", "more-papers.csv", "scopus.csv"], papers.write_csv()),
        "posts.jsonl": posts.write_ndjson(),
        "papers.ris": "".join(ris.format_map(paper) for paper in papers.to_dicts()),
        "seeds.csv": (CORPUS / "seeds.csv").read_text(encoding="utf-8"),
        "suppliers.txt": "Vexmoor Bank: VexPay\n",
        "corrections.csv": "incident,action,value,post\n",
        "themes.csv": "name,words\nPrice,\nSync,offline\n",
        "labels.csv": (phrases if page.name == "ideas.md" else reports).write_csv(),
        "out/to_label.csv": reports.write_csv(),  # As the reader has filled it in.
        "phrases.csv": phrases.write_csv(),
        **dict.fromkeys(["labelled.csv", "answers.csv"], labelled.write_csv()),
    }
    (folder / "out").mkdir()
    for name, content in contents.items():
        (folder / name).write_text(content, encoding="utf-8")
    (folder / "posts.jsonl.gz").write_bytes(gzip.compress(faces.encode()))
