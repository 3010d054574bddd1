"""Checks certificates: `python -m bfs_reference.verify FILE`. It trusts nothing in the file.

The plan is replayed. The lower bound is derived from the evidence, which names some pieces. To take
the others away never makes a puzzle harder, so a bound for these pieces holds for all. If the
evidence has no prices, breadth-first search finds that bound. Otherwise the argument is this:

1. Each price is at least 0, and is for something that happens at most once in any legal plan:
   cells     An agent stands on a cell at a step. Once it has arrived it stands on its goal, unless
             it leaves. Under `no_following` it also holds the cell that it stood on a step before.
   edges     An agent crosses an edge in a step. Two would swap, or end on one cell.
   goals     An agent ends on a cell, and stays there.
   head_ons  In a step or the next, one agent crosses an edge or another crosses it the other way.
             Any two such moves would swap, or put both agents on one cell, or one agent on both.
   passings  An owner has arrived on a cell for good by a step, or a passer leaves that cell after
             that step. If both did, they would have stood on it together.
2. Charge each agent of a legal plan for what it does, and `step` for each step until it arrives.
   By 1, together they pay at most step * the sum of costs + the total of all the prices.
3. No agent pays less than on its cheapest walk, which we find as if it were alone on the map. So
       step * the sum of costs >= what the cheapest walks pay - the total of the prices.
   If `step` is 0 and the right side is above 0, or if an agent has no walk, there is no plan. With
   a `horizon`, only walks that arrive by then count, and so every plan takes longer than that.

A passer owes its price once, but our search charges it each time that it leaves the cell. In
return, it may wait there for free while the price holds. So any walk that leaves and comes back has
a twin that waits and turns there instead, leaves only once, and pays no more than the first owes.
That needs a cell that never closes and a passer with no stops, so we require both.
"""

import gc
import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from bfs_reference import replay
from bfs_reference.prices import Prices
from bfs_reference.replay import HEADING, SIGNED, WHOLE, RejectedError, fits, require, require_keys
from bfs_reference.search import StateLimitError

KINDS = {"agents": replay.Agents, "blocks": replay.Blocks, "rush": replay.Cars}
KEYS = {"version": range(1, 2), "puzzle": dict, "plan": {None, list}}
KEYS |= {"lower_bound": {None, WHOLE}, "evidence": dict}


def puzzle_of(certificate: Any) -> Any:
    """The puzzle of a certificate, which must be of version 1, and have only rules that we know."""
    require_keys("the certificate", certificate, KEYS, headings={None, list})
    require(fits(certificate["puzzle"].get("kind"), set(KINDS)), "the puzzle's kind is unknown")
    return KINDS[certificate["puzzle"]["kind"]](certificate["puzzle"])


def verify(puzzle: Any, certificate: Any, report: Callable[[str], None]) -> str:
    """What a certificate proves, in words. A claim that does not hold raises `RejectedError`."""
    plan, headings, claim = map(certificate.get, ("plan", "headings", "lower_bound"))
    words = "no plan is given"
    if plan is not None:
        require(plan and fits(plan, [((SIGNED, SIGNED),) * puzzle.count]), "the plan is malformed")
        shape = ((HEADING,) * puzzle.count,) * len(plan)
        require(headings is None or fits(headings, shape), "the headings are malformed")
        words = f"legal, cost {puzzle.cost(plan, headings, report)}"
    if (bound := bound_by(puzzle, certificate["evidence"], claim, report)) is None:
        return "no plan exists"
    proved = f"no plan costs less than {bound}"
    require(claim is not None and claim <= bound, f"the evidence proves only that {proved}")
    return f"{words}; {proved}"


def bound_by(puzzle: Any, evidence: Any, claim: Any, report: Callable[[str], None]) -> int | None:
    """The bound that the evidence proves, or None if there is no plan. BFS stops at the claim."""
    require_keys("the evidence", evidence, {"pieces": [range(puzzle.count)]}, prices=dict)
    if not (pieces := sorted(set(evidence["pieces"]))):
        return 0

    def on_depth(depth: int) -> None:
        report(f"searching at cost {depth}")
        if claim is not None and depth >= claim:
            raise StateLimitError

    if "prices" not in evidence:
        outcome = puzzle.search(pieces, on_depth=on_depth)
        return None if outcome.status == "unsolvable" else int(outcome.lower_bound)
    require(isinstance(puzzle, replay.Agents), "only agents pay prices")
    prices = Prices(puzzle, evidence["prices"])
    step, horizon, surplus = prices.per_step, prices.horizon, -prices.total
    is_sum = puzzle.rules.sum_of_costs and horizon is None
    require(is_sum or not step, "a step has a price only for the sum of costs, with no horizon")
    for done, agent in enumerate(pieces, 1):
        report(f"pricing agent {done} of {len(pieces)}")
        if (paid := prices.cheapest(agent)) is None or (surplus + paid > 0 and not step):
            return None if horizon is None else horizon + 1
        surplus += paid
    return max(0, -(-surplus // step)) if step else 0  # Any cost is whole, so round up.


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    require(len(dict(pairs)) == len(pairs), "an object has the same key twice")
    return dict(pairs)


def _show(activity: str) -> None:
    if sys.stderr.isatty():
        print(f"\r\x1b[K{activity}", end="", file=sys.stderr, flush=True)


def main(path: str) -> int:
    """Print a line for each case. Return 0 if all hold, 1 if not, and 2 for an unreadable file."""
    cases, code, decoder = list[Any](), 0, json.JSONDecoder(object_pairs_hook=_without_repeats)
    try:
        data = Path(path).read_bytes()
        text = data.decode(json.detect_encoding(data))
        while (text := text.lstrip()) or not cases:
            certificate, end = decoder.raw_decode(text)
            cases.append((puzzle_of(certificate), certificate))
            text = text[end:]
    except (OSError, ValueError, RecursionError, RejectedError) as error:
        print(f"{path}: case {len(cases) + 1} cannot be read: {error}", file=sys.stderr)
        return 2
    for puzzle, certificate in cases:
        try:
            line = verify(puzzle, certificate, _show)
        except RejectedError as error:
            line, code = f"rejected: {error}", 1
        without = ", ".join(map(ascii, certificate["puzzle"].get("without", ())))
        _show("")
        print(f"{line} (for the puzzle without {without})" if without else line, flush=True)
    return code


if __name__ == "__main__":
    gc.set_threshold(300_000)  # Frequent collections would double the time.
    if len(sys.argv) != 2:
        print("usage: python -m bfs_reference.verify FILE", file=sys.stderr)
    sys.exit(main(sys.argv[1]) if len(sys.argv) == 2 else 2)
