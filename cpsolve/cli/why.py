"""What `cpsolve explain --why` prints."""

import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import groupby

from cpsolve.api.solving import solve_with
from cpsolve.cli.report import summary
from cpsolve.cli.terminal import say
from cpsolve.core.errors import LimitError
from cpsolve.core.words import count, listed
from cpsolve.engine.settings import Settings
from cpsolve.engine.state import Attempt, Feasibility
from cpsolve.explain.culprits import Culprits, FeasibleError, find_culprits, find_restrictions
from cpsolve.explain.rules import Dropped, drop_each_rule, weakest_pruning
from cpsolve.puzzles import Puzzle, type_of
from cpsolve.render import text

CULPRITS_SHARE = 0.6  # Of the time that the solve has left. The rules get the rest,
RESTRICTIONS_SHARE = 0.7  # and a site's restrictions get this share of that.
MOST_LISTED = 8  # Restrictions of one kind, or faults of one plan.

Ask = Callable[[Puzzle, int, Settings], tuple[Attempt, list[str]]]


def explain_why(puzzle: Puzzle, horizon: int | None, settings: Settings, ask: Ask) -> bool:
    """Print the pieces and the rules that rule out a horizon, and say whether all was found.

    The cause comes first. `ask` gives CP-SAT one horizon, and its lines on that model come last.
    """
    type_of(puzzle).prepare(puzzle)  # Compiling is not charged to the time limit.
    deadline, known, verdict = time.monotonic() + settings.time_limit, None, []

    def left(share: float = 1) -> Settings:
        return replace(settings, time_limit=max(1e-3, share * (deadline - time.monotonic())))

    if horizon is None:
        result = solve_with(puzzle, settings)
        verdict = [summary(result, type_of(puzzle).users_file(puzzle, settings))]
        if result.answer is None:
            verdict.append("To explain a horizon below the bound, give --horizon.")
        if not result.answer:
            say(*verdict)
            return result.answer == 0
        horizon, known = result.answer - 1 if result.plan else None, result.proof
    try:
        culprits = find_culprits(puzzle, horizon, left(CULPRITS_SHARE), known)
    except (FeasibleError, LimitError) as error:
        say(f"horizon {horizon}: {error}", *verdict)
        return isinstance(error, FeasibleError)
    _name(puzzle, culprits, horizon)
    part, is_complete = culprits.puzzle, culprits.minimal
    if any(type_of(part).restrictions(part)):
        share = 1 if horizon is None else RESTRICTIONS_SHARE
        is_complete &= _name_restrictions(part, horizon, left(share))
    _draw(text.show_start(part))
    if horizon is None:
        say("", "To see the rules that one horizon's refutation needs, give --horizon.", *verdict)
        return is_complete

    strength = weakest_pruning(part, horizon, settings)
    refutation, details = ask(part, horizon, replace(left(0.5), prune=strength))
    if refutation.feasibility is not Feasibility.INFEASIBLE:
        say("", "CP-SAT did not refute that by itself, so no rule can be named.")
        say("", *details, *verdict)
        return False
    dropped = list(drop_each_rule(part, refutation, replace(left(), prune=strength)))
    _blame(horizon, dropped)
    say("", *details, *_other_rules(dropped, strength), *verdict)
    return is_complete and all(each.feasibility is not Feasibility.UNKNOWN for each in dropped)


def _name(puzzle: Puzzle, culprits: Culprits, horizon: int | None) -> None:
    """Print the pieces that are to blame."""
    kind, names = type_of(puzzle), culprits.puzzle.names
    who = f"{kind.piece}{'s' if len(names) > 1 else ''} {listed(names)}"
    within = "at all" if horizon is None else f"in {count(horizon, 'step')}"
    others = len(puzzle.names) - len(names)
    alone = f", even with the other {count(others, kind.piece)} gone" if others else ""
    proof = f"That is proven by {culprits.proof.method}."
    say(f"{who[0].upper()}{who[1:]} cannot finish {within}{alone}. {proof}")
    if not kind.subset:
        say("A puzzle file does not say how to take a piece away, so all are named.")
    elif not culprits.minimal:
        say("A limit was reached, so this set may not be minimal.")
    elif len(names) > 1:
        say("The set is minimal: without any one of them, the others could.")


def _name_restrictions(puzzle: Puzzle, horizon: int | None, settings: Settings) -> bool:
    """Print the site's restrictions that are to blame, and say whether all of them are needed."""
    needed, minimal = find_restrictions(puzzle, horizon, settings)
    if not needed:
        say("", "That is so even with all of the site's restrictions lifted.")
        return True
    proviso = "None of them can be left out" if minimal else "A limit was reached, so fewer may do"
    say("", f"Of the site's rules, these are enough to cause that. {proviso}:")
    for rule, group in groupby(needed, key=lambda each: each.rule):
        say(f"  {rule}: {_few([each.words for each in group])}")
    return minimal


def _blame(horizon: int, dropped: list[Dropped]) -> None:
    """Print the rules that are in the way, and draw the plan that comes nearest to a legal one."""
    if not (in_the_way := [each for each in dropped if each.faults]):
        return
    plan = f"a plan of {count(horizon, 'step')} that CP-SAT finds without that rule"
    say("", f"These rules are in the way. Each line is the fault of {plan}:")
    for each in in_the_way:
        say(f"  {each.rule}: {_few(list(map(str, each.faults)))}")
    shown = min(reversed(in_the_way), key=lambda each: len(each.faults))
    say("", f"Without {shown.rule}:")
    _draw(text.show_illegal(shown.faults[0]))


def _other_rules(dropped: list[Dropped], strength: int) -> Iterator[str]:
    """What the refutation makes of the rules that are not in the way."""
    if not dropped:
        yield "The model names no rule: give each a function whose first parameter is `model`."
    it = f"Given the pruning (K={strength}), it" if strength else "It"
    for feasibility, lead in {
        Feasibility.FEASIBLE: "These rules are needed just to get a plan that can be followed",
        Feasibility.INFEASIBLE: f"{it} can do without any one of",
        Feasibility.UNKNOWN: "A limit left open",
    }.items():
        if rules := [d.rule for d in dropped if d.feasibility is feasibility and not d.faults]:
            yield f"{lead}: {', '.join(rules)}"


def _few(words: list[str]) -> str:
    more = [f"and {len(words) - MOST_LISTED} more"] if words[MOST_LISTED:] else []
    return "; ".join(words[:MOST_LISTED] + more)


def _draw(lines: Iterable[str]) -> None:
    say(*(f"  {line}" for line in lines))
