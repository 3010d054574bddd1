"""Certificates: a result's plan and evidence, in the form that `bfs_reference/verify.py` checks.

Most bounds bring their evidence with them. For any other, two more searches follow the solve: the
reference BFS if the pieces are few enough, and the methods whose bounds have evidence.
"""

import math
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from operator import attrgetter
from typing import Any

from cpsolve.api.backends import run, search_breadth_first
from cpsolve.core.evidence import Evidence
from cpsolve.core.result import Progress, Result
from cpsolve.engine.running import Work
from cpsolve.engine.settings import Settings
from cpsolve.engine.state import SearchState, StopCondition
from cpsolve.puzzles import Puzzle, type_of, without_rules

VERSION = 1
LEAST_SECONDS, LEAST_SHARE = 0.5, 0.05
"""Each search gets what is left of the time limit, but at least this much and this share of it."""
MOST_STATES, GLANCE_STATES = 5_000_000, 30_000
"""BFS gets the first, which take about a minute, unless the puzzle is known to have more."""


def with_evidence(
    result: Result, puzzle: Puzzle, settings: Settings, report: Callable[[Progress], None] | None
) -> Result:
    """The result with as much evidence for its bound as a little more work can find."""
    ends, target = time.monotonic() + settings.time_limit - result.seconds, result.bounds.least
    for part, work in _searches(without_rules(puzzle), result):
        if _best(result).bound >= target:
            break
        least = max(LEAST_SECONDS, LEAST_SHARE * settings.time_limit)
        limits = Settings(
            time_limit=max(least, ends - time.monotonic()),
            memory_limit=settings.memory_limit,
            answer_only=True,
            certificate=True,
        )
        state = SearchState(type_of(part), part, stop=StopCondition(bound=target - 1))
        if report:
            state.on_progress = lambda now: report(replace(now, activity="looking for evidence"))
        result = replace(result, evidence=result.evidence + run(state, limits, work).evidence)
    return result


def _searches(puzzle: Puzzle, result: Result) -> Iterator[tuple[Puzzle, Work]]:
    """The searches that may find evidence, each with the puzzle or the part of it to search."""
    kind = type_of(puzzle)
    leads = [_numbers(puzzle, each) for each in result.evidence if each.is_lead]
    parts = [kind.subset(puzzle, pieces) for pieces in leads if kind.subset]
    for part in dict.fromkeys(filter(None, [*parts, puzzle])):
        is_small = (kind.most_states(part) or 0) <= MOST_STATES
        yield part, partial(search_breadth_first, most=MOST_STATES if is_small else GLANCE_STATES)
    if kind.find_evidence:
        yield puzzle, kind.find_evidence


def certificate_of(puzzle: Puzzle, result: Result) -> dict[str, Any]:
    """The certificate of a result, ready for `json.dumps`. Its bound is the evidence's own."""
    best, rules = _best(result), [rule.file.name for rule in type_of(puzzle).own_rules(puzzle)]
    evidence: dict[str, Any] = {"pieces": _numbers(puzzle, best)}
    if best.prices:
        evidence["prices"] = {key: _rows(value) for key, value in best.prices.items()}
    return {
        "version": VERSION,
        "puzzle": stated(puzzle) | ({"without": rules} if rules else {}),
        "lower_bound": None if math.isinf(best.bound) else best.bound,
        "plan": result.to_json()["plan"],
        **({"headings": _in_lists(result.headings)} if result.headings else {}),
        "evidence": evidence,
    }


def stated(puzzle: Puzzle) -> dict[str, Any]:
    """A puzzle as a certificate states it. A user's own puzzle raises `ValueError`."""
    kind = type_of(puzzle)
    if not kind.statement:
        raise ValueError(
            "a puzzle file can have no certificate, as the verifier runs no user's code"
        )
    return {"kind": kind.name} | {k: _in_lists(v) for k, v in kind.statement(puzzle).items()}


def _best(result: Result) -> Evidence:
    proofs = (each for each in result.evidence if not each.is_lead)
    return max(proofs, key=attrgetter("bound"), default=Evidence(()))


def _numbers(puzzle: Puzzle, evidence: Evidence) -> list[int]:
    names = set(evidence.pieces)
    return [piece for piece, name in enumerate(puzzle.names) if name in names]


def _rows(value: Any) -> Any:
    """A table of columns as a list of rows. Any other value stays as it is."""
    if not isinstance(value, tuple):
        return value
    return list(map(list, zip(*(column.tolist() for column in value), strict=True)))


def _in_lists(value: Any) -> Any:
    if isinstance(value, frozenset):
        value = sorted(value)
    return list(map(_in_lists, value)) if isinstance(value, tuple | list) else value
