"""Marks that run a test on every model at every strength, and on the other backends."""

import pytest

WAYS = [
    *({"model": m, "prune": k, "backend": "cp"} for m in ("boolean", "integer") for k in (0, 1, 2)),
    {},
    {"backend": "bfs"},
]
PROVING = [{}, {"prune": 3}, {"prune": 3, "model": "integer"}, {"backend": "bfs"}]


def ways(options):
    names = ["-".join(map(str, way.values())) or "default" for way in options]
    return pytest.mark.parametrize("way", options, ids=names)
