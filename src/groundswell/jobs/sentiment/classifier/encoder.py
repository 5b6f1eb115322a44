"""Running the encoder. Its first head gives a text's feeling, and its second the feeling toward the marked topic."""

import re
from collections.abc import Sequence
from itertools import islice, pairwise

import numpy as np
import polars as pl

from groundswell.jobs.sentiment.classifier.blinding import Blinding
from groundswell.jobs.sentiment.classifier.topics import has_topic
from groundswell.model_folder import ModelFolder
from groundswell.models.device import Device
from groundswell.models.encoder import GRAPH_FILE, Encoder, Floats
from groundswell.models.pooling import pooled
from groundswell.models.tokenizer import MARKED, Pieces, Window, vocabulary
from groundswell.text.cleaning import plain
from groundswell.text.hashtags import split_tags
from groundswell.text.words import TOPIC_MARK

ENCODER_KIND = "sentiment-encoder"
WINDOW, OVERLAP = 96, 16
_TAG = re.compile(rf"(?:{TOPIC_MARK}[#@]|#)(\w+)")


class EncoderRunner:
    def __init__(self, model: ModelFolder, device: Device = "auto") -> None:
        self._encoder, self._blinding = Encoder(model.files[GRAPH_FILE], device=device), Blinding.of(model)

    def logits(self, texts: pl.Series) -> Floats:
        """Each text's logits, from the head that its marks call for."""
        heads = self.both_heads(texts)
        logits: Floats = heads[np.arange(len(texts)), has_topic(texts).astype(int)]
        return logits

    def both_heads(self, texts: pl.Series) -> Floats:
        """Logits by text, head and class, pooled over each text's windows."""
        by_text = windows(texts, self._blinding)
        outputs = (encoded.logits for encoded in self._encoder.encode([window for text in by_text for window in text]))
        logits = [pooled(text, np.array(list(islice(outputs, len(text))))) for text in by_text]
        return np.array(logits, np.float32).reshape(len(texts), 2, -1)


def windows(texts: pl.Series, blinding: Blinding | None = None) -> list[Sequence[Pieces]]:
    """Each text's windows. With a topic, they start at the first window that names it."""
    readable = map(blinding, _readable(texts)) if blinding else _readable(texts)
    found = [(text, vocabulary().windows(text, WINDOW, overlap=OVERLAP)) for text in readable]
    return [(_toward_topic(text, own) or own) if TOPIC_MARK in text else own for text, own in found]


def _readable(texts: pl.Series) -> list[str]:
    """With hashtags as words, and every user name but the topic's made the same."""
    anonymous = plain(texts).str.replace_all(rf"(^|[^\w{TOPIC_MARK}])@\w+", "${1}@user").to_list()
    parts = split_tags([tag for text in anonymous for tag in _TAG.findall(text)])
    return [
        _TAG.sub(lambda tag: " " + tag[0][0] + " ".join(parts[tag[1]]).replace("_", ""), text) for text in anonymous
    ]


def _toward_topic(text: str, own: Sequence[Window]) -> list[Pieces]:
    """With the first piece of each mention marked. A later window that has no mention opens with the last one."""
    result: list[Pieces] = []
    mention: Pieces | None = None
    for window in own:
        ids, shapes = list(window.ids), list(window.shapes)
        for (first, end), start in zip(pairwise([*window.firsts, len(ids) - 1]), window.starts, strict=True):
            if text[start - 1 : start] == TOPIC_MARK:
                shapes[first] += MARKED
                mention = Pieces(ids[first:end], shapes[first:end])
        if mention:
            if max(shapes) < MARKED:
                ids[1:1], shapes[1:1] = mention.ids, mention.shapes
            result.append(Pieces(ids, shapes))
    return result
