"""What a watch has done so far."""

from collections import Counter
from dataclasses import dataclass, field


@dataclass
class Counts:
    posts: int = 0
    candidates: int = 0
    """Posts with a keyword."""
    reports: int = 0
    """Candidates that report an incident, and had not come by before."""
    alerts: int = 0
    unreadable: int = 0
    """Damaged lines."""
    skipped: Counter[str] = field(default_factory=Counter)
    """By reason, posts that cannot be used: empty, deleted or private."""

    def __str__(self) -> str:
        counts = {"Posts": self.posts, "candidates": self.candidates, "reports": self.reports, "alerts": self.alerts}
        counts |= {"damaged lines": self.unreadable, **dict(sorted(self.skipped.items()))}
        return ", ".join(f"{name}: {count:,}" for name, count in counts.items()) + "."
