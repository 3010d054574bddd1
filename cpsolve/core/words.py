"""Small pieces of English that messages share."""

from collections.abc import Iterable


def count(number: int | None, noun: str) -> str:
    """A number with its noun, as in "1 step" or "7 steps"."""
    return f"{number} {noun}{'' if number == 1 else 's'}"


def listed(names: Iterable[str]) -> str:
    """Names in a sentence, as in "a, b and c"."""
    *others, last = names
    return f"{', '.join(others)} and {last}" if others else last
