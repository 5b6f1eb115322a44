"""Numbers with their nouns, for findings and messages."""

from math import floor


def count_of(number: int, noun: str) -> str:
    """As in "1 post", "1,200 posts" and "3 communities"."""
    plural = noun[:-1] + "ies" if noun[-1] == "y" and noun[-2] not in "aeou" else noun + "s"
    return f"{number:,} {noun if number == 1 else plural}"


def in_points(share: float) -> int:
    """A share as a whole percentage. A half goes up, as it does in the report's script."""
    return floor(100 * share + 0.5)


def percent(share: float) -> str:
    """As the report's tiles write it: "12%", and "<1%" for a share that would otherwise pass for none."""
    return "<1%" if 0 < share < 0.005 else f"{in_points(share)}%"
