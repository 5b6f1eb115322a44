"""What the screen loses on labelled streams that it has not learnt from, and how much it leaves to the encoder."""

import random
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from groundswell import EventDetector, events
from groundswell.jobs.events.detection.detector import LEAST_SCORE, THRESHOLD
from groundswell.jobs.events.evaluate import average_precision
from groundswell.text.cleaning import wording
from recipes.common import parser
from recipes.events import crises, data, everyday
from recipes.events.screen_data import HELD_OUT, HELD_OUT_CRISES


def figures(stream: list[data.Post], unscreened: Path) -> str:
    """The reports are the posts labelled so. The doubtful ones count where they join an incident."""
    posts = pl.DataFrame([{"date": post.date, "text": post.text} for post in stream])
    is_report = pl.Series([post.label == 1 for post in stream])
    before, after = (events(posts, model=model).mentions for model in (unscreened, None))
    is_screened = posts["text"].is_in(EventDetector().screened(posts["text"])["wording"].implode())
    alone, listed = is_report & (before["score"] >= THRESHOLD), is_report & before["is_event"]
    precision = (average_precision(it["score"].fill_null(0), is_report) for it in (before, after))
    return (
        f"{(alone & is_screened).sum()} of {alone.sum()} | {(listed & ~after['is_event']).sum()} of {listed.sum()} | "
        f"{', '.join(f'{it:.3f}' for it in precision)} | {1 - is_screened.mean():.0%}"
    )


def main() -> None:
    folder = parser(__doc__).parse_args().data
    known, of_crises = data.streams(folder), crises.tweets(folder, "dev")
    streams = {name: known[name] for name in HELD_OUT} | {name: of_crises[name] for name in HELD_OUT_CRISES}
    held_out = everyday.posts(folder).filter("is_held_out")
    held_out = held_out.with_columns(text=pl.Series(everyday.addressed(held_out, folder, random.Random(5))))
    streams["everyday"] = [data.Post(*post, date="2020-01-01") for post in held_out.select("text", "label").iter_rows()]
    print("| stream | reports lost | listed reports lost | AP without, with | sent to the encoder |")
    with TemporaryDirectory() as unscreened:
        detector = EventDetector()
        detector.network.screen = None
        detector.save(unscreened)
        for name, stream in streams.items():
            print(f"| {name} | {figures(stream, Path(unscreened))} |", flush=True)
    tweets = wording(everyday.texts_in(folder / "sentiment/pool/sentiment140-03.tsv.xz").gather_every(10))
    print(f"Everyday tweets sent to the encoder: {1 - len(EventDetector().screened(tweets)) / len(tweets):.1%}")
    scores = pl.Series(EventDetector(keywords="no screen").predict_proba(held_out["text"])[:, 1])
    for label in held_out["label"].unique().sort():
        own = scores.filter(held_out["label"].eq_missing(label))
        print(f"Everyday posts labelled {label}: {len(own):,}, of which {(own >= LEAST_SCORE).sum()} score ", end="")
        print(f"{LEAST_SCORE} or more, and {(own >= THRESHOLD).sum()} score {THRESHOLD} or more")


if __name__ == "__main__":
    main()
