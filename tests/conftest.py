import gc
import os

import pytest
from hypothesis import settings

from cpsolve.puzzles.agents import AGENTS, Agents
from cpsolve.puzzles.agents.graph.distances import Distances
from cpsolve.puzzles.agents.routing import prices

# Compiled kernels check their indices in every test, and in every process that a test starts.
os.environ["NUMBA_BOUNDSCHECK"] = "1"

# The command collects garbage this seldom, which saves time. Child processes inherit the setting.
gc.set_threshold(300_000)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_sessionstart(session):
    """Compile the kernels before any test, so that none meets the wait or its message."""
    if not hasattr(session.config, "workerinput"):
        rules = {"objective": "sum-of-costs", "any_goal": True}
        AGENTS.prepare(Agents(["." * 2000], [(0, 0)], [(1, 0)], **rules))


@pytest.fixture
def in_tmp_path(tmp_path, monkeypatch):
    """Run a test in an empty folder of its own."""
    monkeypatch.chdir(tmp_path)


@pytest.fixture(params=["modest", "huge"])
def either_size(request, monkeypatch):
    """Run a test as usual, and then as on a huge map: hashed prices, and no distances kept."""
    if request.param == "huge":
        init = Distances.__init__
        monkeypatch.setattr(Distances, "__init__", lambda self, motion, _: init(self, motion, 0))
        monkeypatch.setattr(prices, "_is_hashed", lambda *_: True)
