"""The shipped encoder's one pass over a post: does it report an incident, of what kind, and who was hit by whom?"""

import re
from collections.abc import Iterable, Sequence
from functools import cache, cached_property

import numpy as np
import polars as pl

from groundswell.model_folder import SHIPPED, ModelFolder
from groundswell.models.device import Device, checked_device
from groundswell.models.logistic import expit, softmax
from groundswell.models.tagger import Span, SpanTagger, Tagged
from groundswell.models.tokenizer import vocabulary
from groundswell.progress import Progress, silent
from groundswell.text.names import name_key, tidy
from groundswell.text.stop_words import STOP_WORDS

KIND = "event-encoder"
TAGS = ("victim", "attacker", "event")
VICTIM, ATTACKER, EVENT = range(len(TAGS))
KINDS = (
    *("breach", "ransomware", "ddos", "outage", "theft", "attack"),
    *("disaster", "accident", "violence", "recall", "layoffs", "other"),
)
MEANING_SIZE, MEANING_LENGTH = 64, 127
# The network's outputs for a whole text.
REPORT, FOLLOW_UP = range(2)
KIND_LOGITS = slice(2, 2 + len(KINDS))
MEANING = slice(KIND_LOGITS.stop, KIND_LOGITS.stop + MEANING_SIZE)
DETAILS = ["victims", "certainty", "attackers", "events", "kinds", "follow_up", "meaning"]
"""What grouping and naming need to know of a post."""

_LEAST_VICTIM, _LEAST_OTHER_NAME = 0.05, 0.35
_MOST_NAMES = 5
_LIST_SEPARATOR = re.compile(r", (?!Inc|Ltd|LLC)| and |/|[;:] |(?<=[a-z]{3})\. | (?=[#@])")
_STOP_WORD = "(?:" + "|".join(sorted(STOP_WORDS)) + ")"
_STOP_WORDS_AT_EDGES = re.compile(rf"^(?:{_STOP_WORD}(?: |$))+| {_STOP_WORD}$")


class EventEncoder:
    def __init__(self, model: ModelFolder, device: Device = "auto") -> None:
        self.model, self._device = model, checked_device(device)

    @cached_property
    def tagger(self) -> SpanTagger:
        """Loaded on first use, since the screen may leave it nothing to read."""
        return SpanTagger(self.model, self._device)

    def encode(self, texts: Sequence[str], progress: Progress = silent) -> pl.DataFrame:
        """A row for each text: `text`, `logit`, `vector` and DETAILS.

        `victims` has the likeliest first, with that one's `certainty`. `events` are the event's own names. `kinds`
        has a probability for each of KINDS, and `follow_up` the probability that the post comes days after the news.
        """
        outputs = np.zeros((len(texts), MEANING.stop), np.float32)
        vectors = np.empty((len(texts), vocabulary().width), np.float32)
        highest = np.zeros((len(texts), len(TAGS)), np.float32)
        names: dict[str, list[list[str]]] = {"victims": [], "attackers": [], "events": []}
        for row, tagged in enumerate(self.tagger.tag(texts, stage="Reading posts", progress=progress) if texts else ()):
            # The encoder in an older model folder gives only the first output.
            outputs[row, : len(tagged.logits)], vectors[row] = tagged.logits, tagged.vector
            highest[row] = tagged.probabilities.max(axis=0, initial=0)
            for tag, (found, best) in enumerate(zip(names.values(), highest[row].tolist(), strict=True)):
                is_likely = best >= (_LEAST_VICTIM if tag == VICTIM else _LEAST_OTHER_NAME)
                found.append(_names(texts[row], tagged, tag, best) if is_likely else [])
        meaning = outputs[:, MEANING] / np.linalg.norm(outputs[:, MEANING], axis=1, keepdims=True).clip(1e-9)
        return pl.DataFrame(
            {
                "text": pl.Series(texts, dtype=pl.String),
                "logit": outputs[:, REPORT],
                "vector": vectors,
                **{role: string_lists(found) for role, found in names.items()},
                "certainty": highest[:, VICTIM],
                "kinds": softmax(outputs[:, KIND_LOGITS]),
                "follow_up": expit(outputs[:, FOLLOW_UP]),
                "meaning": (MEANING_LENGTH * meaning).round().astype(np.int8),
            }
        )


@cache
def shipped_encoder(device: Device) -> EventEncoder:
    return EventEncoder(ModelFolder.load(SHIPPED / "events", KIND), device)


def string_lists(lists: Iterable[Sequence[str]]) -> pl.Series:
    """A column of lists. Joining and splitting them is many times quicker than passing them to Polars as they are."""
    joined = pl.Series(["\0".join(strings) or None for strings in lists], dtype=pl.String)
    return joined.str.split("\0").fill_null([])


def names_in(text: str, span: Span) -> list[str]:
    """A tagged span can run over a list, as in `Acme, Globex and Initech`."""
    parts = _LIST_SEPARATOR.split(text[span.start : span.end])
    return [name for part in parts if name_key(name := _STOP_WORDS_AT_EDGES.sub("", tidy(part)))]


def _names(text: str, tagged: Tagged, tag: int, best: float) -> list[str]:
    # The bar is relative, so that an unsure tagger still offers its best guess, and offers it whole.
    spans = sorted(tagged.spans(tag, best / 2), key=lambda span: -span.probability)
    names = dict.fromkeys(name for span in spans for name in names_in(text, span))
    # A proper name says more than a description.
    return sorted(names, key=str.islower)[:_MOST_NAMES]
