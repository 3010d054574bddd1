"""CP-SAT's parameters: our own, and those that a model file or the user puts in their place.

Parameters are written in CP-SAT's text format, as in "num_workers:8 cp_model_presolve:true".
They may steer the search. They may not end it early or change what its verdict means, because
"optimal" and "unsolvable" rest on that verdict.
"""

import re
import sys
from fnmatch import fnmatch
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any

from cpsolve.core.variant import MAKESPAN, SUM_OF_COSTS

if TYPE_CHECKING:
    from ortools.sat.python.cp_model import CpSolver

# One worker makes plans repeat. Each of the others costs more than it saves on the built-in
# models, up to a second where no search is needed. Wrong INFEASIBLE answers have also been reported
# with presolve, and with ten workers. In corridors, no choice of restarts, polarity or branching
# has helped.
ALWAYS = """
    num_workers: 1
    cp_model_presolve: false
    use_sat_inprocessing: false
    cp_model_probing_level: 0
    symmetry_level: 0
"""

FOR_A_HORIZON = f"{ALWAYS} linearization_level: 0"

FOR_THE_LEAST_DELAY = f"""{FOR_A_HORIZON}
    # Raise the bound from below, by one set of pieces at a time that cannot all be on time.
    # A search that a limit stops then still leaves a bound.
    optimize_with_core: true
    # Polishing such a core means finding whole solutions, which is slow and seldom pays.
    core_minimization_level: 1
    cover_optimization: false
    # The rules work backwards from the goals, and so should the search.
    preferred_variable_order: IN_REVERSE_ORDER
"""

FOR_THE_LEAST_SUM = f"""{ALWAYS}
    # A model of flows has a linear relaxation that is nearly exact, so solve all of it at once.
    linearization_level: 2
    add_lp_constraints_lazily: false
    root_lp_iterations: 100000
    cut_level: 0
"""

_QUICK_RESTARTS = "search_branching: PORTFOLIO_WITH_QUICK_RESTART_SEARCH"
FOR_A_SCHEDULE = {
    MAKESPAN: (
        f"{FOR_A_HORIZON} {_QUICK_RESTARTS}",
        f"{FOR_A_HORIZON} binary_search_num_conflicts: 10",
    ),
    # It is the linear relaxation's cuts that count how long the agents in a queue must wait.
    SUM_OF_COSTS: (
        f"{ALWAYS} linearization_level: 2 {_QUICK_RESTARTS}",
        f"{ALWAYS} linearization_level: 2 optimize_with_core: true",
    ),
}
"""For each objective, one search that finds good schedules and one that raises the bound."""

REFUSED = {
    "the time limit and the memory limit do that job": (
        "max_time_in_seconds",
        "max_deterministic_time",
        "max_num_deterministic_batches",
        "max_number_of_conflicts",
        "max_memory_in_mb",
    ),
    "CP-SAT would stop before it has a proof": ("*_gap_limit", "stop_after_*"),
    "CP-SAT's verdict might no longer hold for the model": (
        "fix_variables_to_their_hinted_value",
        "instantiate_all_variables",
        "disable_constraint_expansion",
        "use_optional_variables",
        "use_exact_lp_reason",
        "debug_*",
        "mip_*",
    ),
    "only one solution is read": ("enumerate_all_solutions",),
    "cpsolve handles Ctrl-C itself": ("catch_sigint_signal",),
    "the log goes to standard error": ("log_to_stdout",),
    "`cpsolve explain --export` is the way to a proof that can be checked": ("*rat_*",),
    "it is the old name of num_workers": ("num_search_workers",),
}
"""For each reason, the patterns of the names that may not be set."""


def solver_with(ours: str, overrides: tuple[str, ...], deterministic_seconds: float) -> "CpSolver":
    """A solver with our parameters, and then each of the overrides in turn."""
    from ortools.sat.python.cp_model import CpSolver

    solver = CpSolver()
    parameters = solver.parameters
    parameters.parse_text_format(_merged(ours, *overrides) if any(overrides) else ours)
    parameters.max_deterministic_time = deterministic_seconds
    parameters.catch_sigint_signal = False  # It would swallow Ctrl-C and keep the handler.
    if parameters.log_search_progress:
        parameters.log_to_stdout = False  # Standard output is for answers.
        solver.log_callback = partial(print, file=sys.stderr)
    return solver


def require_parameters(text: object) -> str:
    """The text, if it is parameters that may be set. Otherwise `ValueError` says what is wrong."""
    if not isinstance(text, str):
        raise ValueError(f"must be a string such as 'num_workers:8', not {text!r}")
    if text:
        _require_valid(text)
    return text


@lru_cache(maxsize=16)
def _require_valid(text: str) -> None:
    from ortools.sat.python.cp_model import CpModel

    _require_allowed(_parsed(text))
    # CP-SAT checks the ranges of the values only when it is asked to solve.
    solver = solver_with(FOR_A_HORIZON, (text,), 0)
    solver.parameters.log_search_progress = False
    solver.parameters.stop_after_presolve = True
    if solver.status_name(solver.solve(CpModel())) == "MODEL_INVALID":
        raise ValueError(f"is rejected by CP-SAT: {solver.solution_info()}")


def _require_allowed(parameters: Any) -> None:
    """Raise `ValueError` if a refused parameter is set, for the whole search or for one worker."""
    for field, _ in parameters.ListFields():
        for reason, patterns in REFUSED.items():
            if any(fnmatch(field.name, pattern) for pattern in patterns):
                raise ValueError(f"may not set {field.name}: {reason}")
    for worker in parameters.subsolver_params:
        _require_allowed(worker)


def _parsed(text: str) -> Any:
    """The parameters as a protocol buffer. CP-SAT's own parser would only log its complaint."""
    from google.protobuf import text_format  # type: ignore[import-untyped]
    from ortools.sat.sat_parameters_pb2 import SatParameters

    try:
        return text_format.Parse(text, SatParameters())
    except text_format.ParseError as error:
        cause = re.sub(r'Message type "[\w.]+"', "CP-SAT", str(error).split(" : ", 1)[-1])
        raise ValueError(f"must be name:value pairs such as 'num_workers:8'; {cause}") from None


@lru_cache(maxsize=16)
def _merged(*texts: str) -> str:
    """One text in which the last value of each parameter stands, even where that is a list."""
    merged = _parsed("")
    for parameters in map(_parsed, texts):
        for field, _ in parameters.ListFields():
            merged.ClearField(field.name)
        merged.MergeFrom(parameters)
    return str(merged)
