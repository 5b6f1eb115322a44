"""The one error that users are meant to see."""

from collections.abc import Iterator
from contextlib import contextmanager


class GroundswellError(Exception):
    """Something the user can put right. The message says what is wrong and what to do."""


@contextmanager
def needs_extra(extra: str, purpose: str) -> Iterator[None]:
    """Wrap the import of an optional dependency, so that its absence names the install command."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise GroundswellError(
            f'{purpose} needs {error.name}. Install it from the Groundswell folder with: pip install ".[{extra}]"'
        ) from error
