"""Build the `accurate` model: an earlier encoder is trained on."""

from dataclasses import replace
from pathlib import Path

import polars as pl
import torch

from groundswell.jobs.sentiment.classifier.blinding import Blinding
from groundswell.jobs.sentiment.classifier.encoder import windows
from groundswell.jobs.sentiment.classifier.scores import LABELS
from groundswell.jobs.sentiment.classifier.topics import has_topic
from groundswell.jobs.sentiment.training.fitting import Fitting
from groundswell.model_folder import SHIPPED, ModelFolder
from groundswell.models.encoder import GRAPH_FILE
from groundswell.models.training.classifier import Inputs
from groundswell.models.training.export import from_onnx, to_onnx
from groundswell.models.training.loop import Schedule
from groundswell.models.training.transformer import Transformer
from recipes.common import parser, progress_lines
from recipes.sentiment.last_pass import last_examples
from recipes.sentiment.lessons import TWEETEVAL, Lessons
from recipes.sentiment.released import START, released, with_topics

SCHEDULE = Schedule(epochs=1, batch_size=128, rate=2.5e-4)
LAST_SCHEDULE = replace(SCHEDULE, rate=8e-5)
REPLAY_WEIGHT = 2.5
FROZEN_LAYERS = 2
SHARE_OF_FIRST, SHARE_BEFORE_THE_LAST_PASS = 0.15, 0.45
CALIBRATION_TEXTS, DRIFT_POSTS = 300, 3000


def freeze_lowest(network: Transformer) -> None:
    """Which saves a quarter of the time."""
    for part in (network.positions, network.word_shapes, network.embedded, *network.layers[:FROZEN_LAYERS]):
        part.requires_grad_(False)


def move_back(network: Transformer, earlier: Transformer, share: float) -> None:
    """Which restores some of what `earlier` knew (Wortsman and others, 2022)."""
    weights = network.state_dict()
    for name, old in earlier.state_dict().items():
        weights[name][: len(old)].lerp_(old, share)  # The first release has no row for salience.


def undo_drift(network: Transformer, first: Transformer, posts: pl.Series) -> None:
    """On `posts`, the feeling toward a topic is made to lean to no class more than that of `first` does."""
    marked = windows(posts.filter(has_topic(posts)).sample(DRIFT_POSTS, seed=0))
    now, before = (Inputs.of_windows(own, marked).all_logits().mean(axis=0) for own in (network, first))
    toward = slice(len(LABELS), 2 * len(LABELS))
    network.cpu().classify.bias.data[toward] -= torch.from_numpy((now - before)[toward])


def with_fixed_scales(model: ModelFolder, network: Transformer, texts: pl.Series) -> ModelFolder:
    drawn = texts.sample(CALIBRATION_TEXTS, seed=0)
    sample = [window for text in windows(drawn, Blinding.of(model)) for window in text]
    # A few inputs of each layer's last product are so large that one fixed scale would blur the rest.
    return replace(model, files=model.files | {GRAPH_FILE: to_onnx(network, sample, unfixed=("narrow",))})


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--output", type=Path, default=SHIPPED / "sentiment-accurate")
    arguments = options.parse_args()
    work = arguments.work
    start, lessons = released("accurate", work, START), Lessons(arguments.data, work, seed=1)
    network = from_onnx(start.files[GRAPH_FILE], dropout=0)
    freeze_lowest(network)
    texts, targets = lessons.examples(REPLAY_WEIGHT)
    fitting = Fitting(start.settings, lessons.development(), SCHEDULE, None, work / "accurate.pt", progress_lines())
    trained = fitting.encoder(network, texts, targets)

    first = from_onnx(released("accurate", work).files[GRAPH_FILE], to_train=False)
    move_back(network, first, SHARE_OF_FIRST)
    undo_drift(network, first, with_topics(lessons.pool({"tweeteval": TWEETEVAL}), 1))

    before = with_fixed_scales(trained, network, texts)
    examples = last_examples(before, lessons, texts)
    last_pass = replace(fitting, schedule=LAST_SCHEDULE, checkpoint=work / "accurate-last-pass.pt")
    trained = last_pass.encoder(network.requires_grad_(True), *examples, lessons.blinding)
    move_back(network, from_onnx(before.files[GRAPH_FILE], to_train=False), SHARE_BEFORE_THE_LAST_PASS)
    fitting.calibrated(with_fixed_scales(trained, network, examples[0]), []).save(arguments.output)


if __name__ == "__main__":
    main()
