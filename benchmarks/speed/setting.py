"""What every part is given, and how it shows its figures."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Setting:
    data: Path
    work: Path
    shrink: int = 1

    def size(self, count: int) -> int:
        return max(count // self.shrink, min(count, 20))

    def kept(self, name: str, write: Callable[[Path], object]) -> Path:
        """An input or a peer's model, made on first use."""
        if not (path := self.work / name).exists():
            self.work.mkdir(parents=True, exist_ok=True)
            write(aside := path.with_name(f"new-{name}"))
            aside.replace(path)
        return path


@dataclass(frozen=True)
class Target:
    path: str
    goal: str
    measured: str
    met: bool


def show(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"\n## {title}\n\n| {' | '.join(header)} |\n{'|---' * len(header)}|", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
