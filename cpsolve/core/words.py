"""Small pieces of English that messages share."""

from collections.abc import Iterable

from cpsolve.core.grid import NEVER


def count(number: int | None, noun: str) -> str:
    """A number with its noun, as in "1 step" or "7 steps"."""
    return f"{number} {noun}{'' if number == 1 else 's'}"


def at_steps(first: int, last: int) -> str:
    """A span of time, as in "at step 3" or "at steps 3 to 5"."""
    if last == NEVER:
        return f"from step {first} on"
    return f"at step {first}" if first == last else f"at steps {first} to {last}"


def listed(names: Iterable[str]) -> str:
    """Names in a sentence, as in "a, b and c"."""
    *others, last = names
    return f"{', '.join(others)} and {last}" if others else last


def percent(share: float | None, digits: int = 2) -> str:
    """A share as a percentage, or "-" for none. A share above zero is never rounded to zero."""
    if share is None:
        return "-"
    least = 0.01 / 10**digits
    return f"under {least:.{digits}%}" if 0 < share < least else f"{share:.{digits}%}"
