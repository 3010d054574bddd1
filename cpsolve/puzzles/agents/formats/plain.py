"""The limit of the formats that hold only a map, starts and goals."""

from cpsolve.core.words import listed
from cpsolve.puzzles.agents.puzzle import SITE_RULES, Agents


def is_plain(puzzle: Agents) -> bool:
    """Whether a puzzle has none of a site's rules."""
    return not any(getattr(puzzle, rule) for rule in SITE_RULES)


def require_plain(puzzle: Agents, format: str) -> None:
    """Raise `ValueError` if writing the puzzle in such a format would drop a rule."""
    if rules := [rule for rule in SITE_RULES if getattr(puzzle, rule)]:
        raise ValueError(f"the {format} format cannot hold {listed(rules)}; only YAML can")
