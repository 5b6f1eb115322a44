"""How people feel, about what, and when it changed."""

from functools import partial

from groundswell.public import public_name

__getattr__ = partial(public_name, __name__)
