"""Build the `fast` model: an earlier GRU and its task vectors are trained on. Its general vectors stay fixed."""

from pathlib import Path

from groundswell.jobs.sentiment.training.fitting import Fitting
from groundswell.model_folder import SHIPPED
from groundswell.models.training.gru import gru_from_folder
from groundswell.models.training.loop import Schedule
from groundswell.text.words import UNREAD
from recipes.common import parser, progress_lines
from recipes.sentiment.examples import one_head, together
from recipes.sentiment.lessons import Lessons
from recipes.sentiment.released import START, released

SCHEDULE = Schedule(epochs=1, batch_size=512, rate=3e-3, weight_decay=0)
REPLAY_WEIGHT = 6
"""With only 16 units the GRU forgets quickly."""
AROUND_A_NAME = {"a", "an", "'", "-", "northern", "southern", "eastern", "western"}
"""They come and go with a group's name, and carry no feeling."""


def vocabulary(lessons: Lessons) -> list[str]:
    """The GRU skips the words that the encoder is not shown."""
    read = lessons.blinding.known - AROUND_A_NAME
    return [UNREAD * (word not in read) + word for word in lessons.words]


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--output", type=Path, default=SHIPPED / "sentiment-fast")
    arguments = options.parse_args()
    start, lessons = (
        released("fast", arguments.work, START),
        [Lessons(arguments.data, arguments.work, n) for n in (1, 2)],
    )
    network = gru_from_folder(start, dropout=0)
    network.tune(general=False, task=True)
    checkpoint = arguments.work / "sentiment-fast.pt"
    settings = start.settings | {"skips_unknown": True}
    fitting = Fitting(settings, lessons[0].development(), SCHEDULE, None, checkpoint, progress_lines())
    examples = one_head(*together(*(own.examples(REPLAY_WEIGHT) for own in lessons)))
    fitting.gru(network, vocabulary(lessons[0]), *examples).save(arguments.output)


if __name__ == "__main__":
    main()
