"""Opening a network by its name or its folder."""

from dataclasses import replace
from functools import cache
from pathlib import Path

from groundswell.errors import GroundswellError, needs_extra
from groundswell.jobs.sentiment.classifier.cascade import CASCADE_KIND, CascadeNetwork
from groundswell.jobs.sentiment.classifier.encoder import ENCODER_KIND
from groundswell.jobs.sentiment.classifier.network import Network, OnnxNetwork
from groundswell.model_folder import MANIFEST, SHIPPED, ModelFolder
from groundswell.models.device import Device, checked_device
from groundswell.text.words import GRU_KIND

SHIPPED_MODELS = ("balanced", "accurate", "fast")
HUB_PREFIX = "hf:"
_KINDS = CASCADE_KIND, ENCODER_KIND, GRU_KIND


def load_network(name: str | Path, device: Device = "auto") -> Network:
    """A shipped model by its name, the model in a folder, or one from Hugging Face. Only `hf:NAME` downloads."""
    checked_device(device)
    if isinstance(name, str) and name in SHIPPED_MODELS:
        return _shipped(name, device)
    on_hub, folder = isinstance(name, str) and name.startswith(HUB_PREFIX), Path(name).expanduser()
    if on_hub or ((folder / "config.json").is_file() and not (folder / MANIFEST).exists()):
        with needs_extra("hf", "A Hugging Face model"):
            from groundswell.jobs.sentiment.classifier.hugging_face import HuggingFaceNetwork, downloaded
        return HuggingFaceNetwork(downloaded(str(name).removeprefix(HUB_PREFIX)) if on_hub else folder, device)
    if not folder.exists():
        raise GroundswellError(f"{name}: no such model. Use balanced, accurate, fast, a model's folder, or hf:NAME.")
    model = ModelFolder.load(folder, *_KINDS)
    return (CascadeNetwork if model.kind == CASCADE_KIND else OnnxNetwork)(model, device)


def fast_network() -> OnnxNetwork:
    return _shipped("fast", "auto")


@cache
def _shipped(name: str, device: Device) -> OnnxNetwork:
    model = ModelFolder.load(SHIPPED / f"sentiment-{name}", *_KINDS)
    if model.kind != CASCADE_KIND:
        return OnnxNetwork(model, device)
    # The shipped cascade has no weights of its own. Themes use the same GRU, so it is opened once.
    gru, encoder = fast_network(), ModelFolder.load(SHIPPED / "sentiment-accurate", ENCODER_KIND)
    settings = model.settings | {"gru": gru.folder.settings, "encoder": encoder.settings}
    network = CascadeNetwork(replace(model, settings=settings, files=gru.folder.files | encoder.files), device)
    network.gru = gru
    return network
