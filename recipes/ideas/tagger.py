"""Train the aspect tagger: related sets first, then FTD with our own labels.

A fifth of FTD's training papers is held out to choose the thresholds, and joins the training only after that.
"""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from groundswell.jobs.ideas.fitting import examples, model_folder
from groundswell.jobs.ideas.measure import score_phrases
from groundswell.jobs.ideas.spans import ASPECTS, with_phrases
from groundswell.jobs.ideas.tagged import KIND, tag_papers, tagged_spans
from groundswell.text.model_folder import SHIPPED, ModelFolder
from groundswell.training.loop import Schedule
from groundswell.training.tagger import Example, train_tagger
from groundswell.training.transformer import pretrained
from recipes.common import Row, parser, progress_lines
from recipes.ideas.data import apart_from, frames, labelled, model_labelled

RELATED = {
    "scierc/train": ("technique", "domain"),
    "scienceie/train": ("technique", "domain"),
    "tdmsci/train": ("domain",),
}
THRESHOLDS = np.arange(0.15, 0.8, 0.05).round(2)


def in_sentence_case(paper: Row) -> Row:
    """FTD capitalises every word of a title, which many journals do not."""
    return paper | {"title": re.sub(r"(?<!^)\b[A-Z](?=[a-z]*\b)", lambda letter: letter[0].lower(), paper["title"])}


def later_windows(papers: Sequence[Row]) -> list[Example]:
    """Windows that start in mid-abstract, as a long abstract's do, so that their start is not read as a title."""
    return [window for paper in papers for window in examples(*frames([paper]), window=140)[1:2]]


def best_thresholds(model: ModelFolder, held_out: Sequence[Row]) -> list[float]:
    papers, gold = frames(held_out)
    tagged = list(tag_papers(papers, model))
    found = (with_phrases(tagged_spans(papers, tagged, [threshold] * 3), papers) for threshold in THRESHOLDS)
    f1 = np.array([score_phrases(phrases, gold)["f1"] for phrases in found])
    print(np.column_stack([THRESHOLDS, f1]).round(3))
    # So few papers give a jagged curve, so each threshold is judged with its neighbours.
    smooth = np.lib.stride_tricks.sliding_window_view(f1, 5, axis=0).mean(axis=-1)
    return THRESHOLDS[2 + smooth.argmax(axis=0)].tolist()


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--output", type=Path, default=SHIPPED / KIND)
    arguments = options.parse_args()
    data, work = arguments.data, arguments.work
    test = labelled(data, "ftd/test")
    ftd = apart_from(labelled(data, "ftd/train"), test)
    held_out = ftd[::5]
    training = apart_from(ftd, held_out)
    own = apart_from(model_labelled(data)[0], test)
    unseen = test + held_out + labelled(data, "scierc/test", "scienceie/test")
    network = pretrained(tags=len(ASPECTS))

    def train(stage: str, windows: list[Example], schedule: Schedule) -> None:
        print(
            f"{stage}: {len(windows)} windows, {sum(len(window.pieces.ids) for window in windows)} pieces", flush=True
        )
        train_tagger(network, windows, schedule, checkpoint=work / f"aspects-{stage}.pt", progress=progress_lines())

    related = [
        window
        for name, aspects in RELATED.items()
        for window in examples(*frames(apart_from(labelled(data, name), unseen)), aspects)
    ]
    train("related", related, Schedule(1, 12, 1.5e-4))
    main_set = examples(*frames([*training, *map(in_sentence_case, training), *own])) + later_windows(own[::3])
    train("main", main_set, Schedule(4, 6, 1.5e-4))
    before_held_out = model_folder(network, [0.5] * 3)
    before_held_out.save(work / "aspects-before-held-out")
    thresholds = best_thresholds(before_held_out, held_out)
    last_set = examples(*frames([*ftd, *held_out, *map(in_sentence_case, held_out), *own])) + later_windows(own[1::3])
    train("last", last_set, Schedule(1, 6, 7e-5))
    model_folder(network, thresholds).save(arguments.output)


if __name__ == "__main__":
    main()
