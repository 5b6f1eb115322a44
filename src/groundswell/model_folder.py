"""A model is a folder: `model.json` says what it is, and the other files are plain data."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from groundswell.errors import GroundswellError

FORMAT_VERSION = 1
SHIPPED = Path(__file__).parent / "weights"
MANIFEST = "model.json"


@dataclass(frozen=True)
class ModelFolder:
    """A model's kind, its settings and the bytes of its files."""

    kind: str
    settings: dict[str, Any]
    files: dict[str, bytes]

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        for name, content in self.files.items():
            (folder / name).write_bytes(content)
        checksums = {name: hashlib.sha256(content).hexdigest() for name, content in self.files.items()}
        manifest = {"format": FORMAT_VERSION, "kind": self.kind, "settings": self.settings, "files": checksums}
        (folder / MANIFEST).write_text(json.dumps(manifest, indent=1) + "\n", encoding="utf-8")

    @classmethod
    def load(cls, folder: Path, *kinds: str) -> "ModelFolder":
        """Read a folder that must hold a model of one of `kinds`."""
        if not (folder / MANIFEST).is_file():
            raise GroundswellError(f"{folder}: no model here. Name {_likely_meant(folder)}.")
        try:
            manifest = json.loads((folder / MANIFEST).read_bytes())
            if manifest["format"] > FORMAT_VERSION:
                raise GroundswellError(f"{folder}: a newer Groundswell wrote this model. Upgrade to use it.")
            if manifest["kind"] not in kinds:
                raise GroundswellError(
                    f"{folder}: this model is of the kind {manifest['kind']}. Name one of kind {' or '.join(kinds)}."
                )
            files = {name: _checked(folder, name, checksum) for name, checksum in manifest["files"].items()}
            return cls(manifest["kind"], dict(manifest["settings"]), files)
        except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
            raise GroundswellError(f"{folder}: the model is damaged ({error}). Copy or train it again.") from error


def _likely_meant(path: Path) -> str:
    """People name the results that a model lies among, or one of its files."""
    manifests = [path.parent / MANIFEST] if path.is_file() else sorted(path.glob(f"model*/{MANIFEST}"))
    near = [str(manifest.parent) for manifest in manifests if manifest.is_file()]
    return " or ".join(near) + " instead" if near else f"a folder that holds a {MANIFEST}"


def _checked(folder: Path, name: str, checksum: str) -> bytes:
    content = (folder / Path(name).name).read_bytes()
    # A shipped model is installed with the code, and is trusted as that is. Checking it would slow every start.
    if folder.parent != SHIPPED and hashlib.sha256(content).hexdigest() != checksum:
        raise ValueError(f"{name} has changed")
    return content
