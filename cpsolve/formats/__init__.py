"""Text to puzzle and back, one module per format. docs/formats.md describes them."""

from cpsolve.formats import halloween, movingai, picture, plans, text, unlock
from cpsolve.formats.document import FORMATS, Document, load, parse, read

__all__ = [
    "FORMATS",
    "Document",
    "halloween",
    "load",
    "movingai",
    "parse",
    "picture",
    "plans",
    "read",
    "text",
    "unlock",
]
