"""A student's Unlocking Blocks program. An argument names the usual mistake that it is to make."""

import sys
from itertools import combinations

MISTAKE = sys.argv[1] if sys.argv[1:] else None
PAIRS = list(combinations(range(3), 2))

numbers = map(int, sys.stdin.read().split())
counts = [next(numbers) for _ in range(3)]
pieces = [[(next(numbers), next(numbers)) for _ in range(count)] for count in counts]
hits = {(a, b): {(x - u, y - v) for x, y in pieces[a] for u, v in pieces[b]} for a, b in PAIRS}
spans = {pair: [(min(axis), max(axis)) for axis in zip(*hits[pair], strict=True)] for pair in PAIRS}


def offset(state, a, b):
    return state[b][0] - state[a][0], state[b][1] - state[a][1]


def is_apart(state, pairs):
    gap = int(MISTAKE == "touching")
    return not any(
        all(
            low - gap <= at <= high + gap
            for at, (low, high) in zip(offset(state, *pair), spans[pair], strict=True)
        )
        for pair in pairs
    )


def fewest_slides(group):
    pairs = list(combinations(group, 2))
    layer = [((0, 0),) * 3]
    seen, steps = set(layer), 0
    while layer:
        skipped = MISTAKE == "never-zero" and not steps
        if not skipped and any(is_apart(state, pairs) for state in layer):
            return steps
        further = []
        for state in layer:
            for piece in group[1:] if MISTAKE == "first-piece-fixed" else group:
                for dx, dy in ((1, 0), (-1, 0), (0, 1), (0, -1)):
                    moved = list(state)
                    moved[piece] = (state[piece][0] + dx, state[piece][1] + dy)
                    then = tuple(
                        offset(moved, group[0], p) if p in group else (0, 0) for p in range(3)
                    )
                    if then not in seen and all(offset(then, *p) not in hits[p] for p in pairs):
                        seen.add(then)
                        further.append(then)
        layer, steps = further, steps + 1
    return -1


# Beside a locked pair, a free third piece would wander for ever.
locked = any(fewest_slides(pair) < 0 for pair in PAIRS)
print(-1 if locked else fewest_slides((0, 1, 2)))
