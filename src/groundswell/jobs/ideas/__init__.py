"""Which methods spread, from which field to which."""

from functools import partial

from groundswell.public import public_name

__getattr__ = partial(public_name, __name__)
