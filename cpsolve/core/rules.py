"""How a puzzle declares a built-in rule, which is one field of its dataclass.

The rule's flag, its keyword, its validation and its name in results all follow from that field.
A rule holds in a puzzle when its field differs from the default.
"""

import operator
import re
from collections.abc import Iterable
from dataclasses import field, fields
from typing import Any, NamedTuple


class OptionalRule(NamedTuple):
    """A rule that a flag asks for. It takes a whole number, unless its default is False."""

    default: int | None
    help: str
    least: int

    def checked(self, name: str, value: Any) -> int | None:
        """The value in Python's own type. An unfit one raises `ValueError`."""
        if self.default is False:
            if value not in (True, False):
                raise ValueError(f"{name} must be True or False, not {value!r}")
            return bool(value)
        if value is None and self.default is None:
            return None
        if isinstance(value, bool) or not hasattr(value, "__index__") or value < self.least:
            raise ValueError(f"{name} must be a whole number, at least {self.least}, not {value!r}")
        return operator.index(value)


def optional_rule(default: int | None, help: str, *, least: int = 0) -> Any:
    """The field of a rule that a flag asks for. `help` is a sentence, which calls a number K.

    The default is False for a Boolean. For a whole number it is None, or at least `least`.
    """
    return field(default=default, metadata={"optional": OptionalRule(default, help, least)})


def site_rule(empty: Any) -> Any:
    """The field of a rule that an input states."""
    return field(default=empty, metadata={"site": True})


def optional_rules(data: Any) -> dict[str, OptionalRule]:
    """The optional rules that a puzzle's class declares, by name."""
    return {f.name: f.metadata["optional"] for f in fields(data) if "optional" in f.metadata}


def site_rules(data: Any) -> tuple[str, ...]:
    """The names of the site's rules that a puzzle's class declares."""
    return tuple(f.name for f in fields(data) if "site" in f.metadata)


def rules_in(puzzle: Any) -> dict[str, Any]:
    """The value of each built-in rule that holds in a puzzle, by name."""
    declared = (f for f in fields(puzzle) if f.metadata)
    return {f.name: value for f in declared if (value := getattr(puzzle, f.name)) != f.default}


def label(name: str, value: Any) -> str:
    """A rule as a result lists it: its name and any number, as in "robustness=2"."""
    return f"{name}={value}" if type(value) is int else name


def labelled(labels: Iterable[str]) -> dict[str, int]:
    """The names and values in such labels. Where there is no number, the value is True."""
    matches = (re.fullmatch(r"(\w+)(?:=(-?\d+))?", each) for each in labels)
    return {match[1]: int(match[2]) if match[2] else True for match in matches if match}
