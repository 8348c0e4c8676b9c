"""Engines such as students write, in four styles: right, or with mistakes planted in them."""

from . import closures, functions, slopes, tape
from .catalogue import MISTAKES, STYLES, VALID, applies

__all__ = ["MISTAKES", "STYLES", "VALID", "applies", "engine"]

BUILDERS = {"closures": closures, "slopes": slopes, "functions": functions, "tape": tape}


def engine(style, *quirks):
    """A new class in this style. Each quirk is a name from MISTAKES or VALID."""
    if not applies(style, *quirks):
        raise ValueError(f"An engine in the style {style!r} cannot have {quirks}.")
    return BUILDERS[style].build(frozenset(quirks))
