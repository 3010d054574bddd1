"""What `cpsolve explain --why` prints."""

import time
from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import groupby

import click

from cpsolve.api.solving import solve_with
from cpsolve.cli.report import summary
from cpsolve.core.errors import LimitError
from cpsolve.core.words import count, listed
from cpsolve.engine.settings import Settings
from cpsolve.engine.state import Attempt, Feasibility
from cpsolve.explain.culprits import Culprits, FeasibleError, find_culprits, find_restrictions
from cpsolve.explain.rules import Dropped, drop_each_rule, most_telling, weakest_pruning
from cpsolve.puzzles import Puzzle, type_of
from cpsolve.render import text
from cpsolve.runtime.output import printable

CULPRITS_SHARE = 0.6  # Of the time that the solve has left. The rules get the rest,
RESTRICTIONS_SHARE = 0.7  # and a site's restrictions get this share of that.
MOST_LISTED = 8  # Restrictions of one kind.

Ask = Callable[[Puzzle, int, Settings], Attempt]


def explain_why(puzzle: Puzzle, horizon: int | None, settings: Settings, ask: Ask) -> bool:
    """Print the pieces and the rules that rule out a horizon, and say whether all was found.

    `ask` gives CP-SAT one horizon, and prints the attempt.
    """
    type_of(puzzle).prepare(puzzle)  # Compiling is not charged to the time limit.
    deadline, known = time.monotonic() + settings.time_limit, None

    def left(share: float = 1) -> Settings:
        return replace(settings, time_limit=max(1e-3, share * (deadline - time.monotonic())))

    if horizon is None:
        result = solve_with(puzzle, settings)
        _say(summary(result, type_of(puzzle).users_file(puzzle, settings)))
        if result.answer is None:
            _say("To explain a horizon below the bound, give --horizon.")
        if not result.answer:
            return result.answer == 0
        horizon, known = result.answer - 1 if result.plan else None, result.proof
    try:
        culprits = find_culprits(puzzle, horizon, left(CULPRITS_SHARE), known)
    except (FeasibleError, LimitError) as error:
        _say(f"horizon {horizon}: {error}")
        return isinstance(error, FeasibleError)
    _name(puzzle, culprits, horizon)
    part, minimal = culprits.puzzle, culprits.minimal
    if any(type_of(part).restrictions(part)):
        share = 1 if horizon is None else RESTRICTIONS_SHARE
        minimal &= _name_restrictions(part, horizon, left(share))
    if horizon is None:
        _say("", "To see the rules that one horizon's refutation needs, give --horizon.")
        return minimal

    strength = weakest_pruning(part, horizon, settings)
    _say("")
    refutation = ask(part, horizon, replace(left(0.5), prune=strength))
    if refutation.feasibility is not Feasibility.INFEASIBLE:
        _say("CP-SAT did not refute that by itself, so no rule can be named.")
        return False
    dropped = list(drop_each_rule(part, refutation, replace(left(), prune=strength)))
    _blame(part, horizon, dropped, strength)
    return minimal and all(each.feasibility is not Feasibility.UNKNOWN for each in dropped)


def _name(puzzle: Puzzle, culprits: Culprits, horizon: int | None) -> None:
    """Print and draw the pieces that are to blame."""
    kind, names = type_of(puzzle), culprits.puzzle.names
    who = f"{kind.piece}{'s' if len(names) > 1 else ''} {listed(names)}"
    within = "at all" if horizon is None else f"in {count(horizon, 'step')}"
    others = len(puzzle.names) - len(names)
    alone = f", even with the other {count(others, kind.piece)} gone" if others else ""
    _say("", f"{who[0].upper()}{who[1:]} cannot finish {within}{alone} (proof: {culprits.proof}).")
    if not kind.subset:
        _say("A puzzle file does not say how to take a piece away, so all are named.")
    elif not culprits.minimal:
        _say("A limit was reached, so this set may not be minimal.")
    elif len(names) > 1:
        _say("The set is minimal: none of them can be left out.")
    _draw(text.show_start(culprits.puzzle))


def _name_restrictions(puzzle: Puzzle, horizon: int | None, settings: Settings) -> bool:
    """Print the site's restrictions that are to blame, and say whether all of them are needed."""
    needed, minimal = find_restrictions(puzzle, horizon, settings)
    if not needed:
        _say("", "That is so even with all of the site's restrictions lifted.")
        return True
    proviso = "None of them can be left out" if minimal else "A limit was reached, so fewer may do"
    _say("", f"Of the site's rules, these are enough to cause that. {proviso}:")
    for rule, group in groupby(needed, key=lambda each: each.rule):
        words = [each.words for each in group]
        more = [f"and {len(words) - MOST_LISTED} more"] if words[MOST_LISTED:] else []
        _say(f"  {rule}: {'; '.join(words[:MOST_LISTED] + more)}")
    return minimal


def _blame(puzzle: Puzzle, horizon: int, dropped: list[Dropped], strength: int) -> None:
    """Print the rules that the refutation needs, and the plan that lacks one of them."""

    def rules(feasibility: Feasibility) -> list[Dropped]:
        return [each for each in dropped if each.feasibility is feasibility]

    needed, steps = rules(Feasibility.FEASIBLE), count(horizon, "step")
    _say("")
    if not dropped:
        _say("The model names no rule: give each a function whose first parameter is `model`.")
    elif needed:
        _say(f"The refutation needs these rules. Without any one of them, {steps} would do:")
    for each in needed:
        _say(f"  {each.rule}: {each.fault or 'no plan can then be read from the solution'}")
    spare = "It can do without any one of"
    if strength:
        spare = f"Given the pruning (K={strength}), it can do without any one of"
    for feasibility, lead in (
        (Feasibility.INFEASIBLE, spare),
        (Feasibility.UNKNOWN, "A limit left open"),
    ):
        if names := [each.rule for each in rules(feasibility)]:
            _say(f"{lead}: {', '.join(names)}")
    if (shown := most_telling(puzzle, needed)) and shown.fault:
        _say("", f"Without {shown.rule}:")
        _draw(text.show_illegal(shown.fault))


def _say(*lines: str) -> None:
    for line in lines:
        click.echo(printable(f"  {line}".rstrip()))


def _draw(lines: Iterable[str]) -> None:
    _say(*(f"  {line}" for line in lines))
