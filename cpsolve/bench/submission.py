"""cpsolve's plans and lower bounds as a CSV file to submit to the public MAPF tracker."""

import csv
from collections.abc import Callable, Iterable, Sequence
from io import StringIO

from cpsolve.bench.measurement import with_plan
from cpsolve.bench.solvers import OUR_NAME
from cpsolve.bench.suite import Instance
from cpsolve.bench.summary import Row, faults
from cpsolve.core.errors import InputError
from cpsolve.core.variant import SUM_OF_COSTS
from cpsolve.core.words import listed
from cpsolve.engine.settings import Settings
from cpsolve.formats import plans, tracker

HEADER = "map_name,scen_type,type_id,agents,lower_cost,solution_cost,solution_plan,flip_up_down"


def require_submittable(instances: Iterable[Instance], settings: Settings) -> None:
    """Raise `InputError` now, before any long work, if the tracker would misread the results."""
    if settings.model_file:
        cause = "takes no bounds from a model of your own, which may add rules; leave out --model"
        raise InputError("--tracker-csv", None, cause)
    for instance in instances:
        _scenario(instance)
        if rules := instance.site_rules:
            cause = f"has {listed(rules)}, for which the tracker takes no results"
            raise InputError(instance.name, None, f"{cause}; leave out --tracker-csv")
        if instance.variant != {"objective": SUM_OF_COSTS} or instance.rule_files:
            cause = f"needs --objective {SUM_OF_COSTS} and no optional rule, as the tracker has"
            raise InputError("--tracker-csv", None, f"{cause} results for nothing else")


def as_submission(rows: Sequence[Row], note: Callable[[str], None]) -> str:
    """The CSV, with a row for each kept plan of cpsolve's. `note` is told what is left out."""
    text = StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(HEADER.split(","))
    for row in rows:
        instance, ours = row[0], row[1][OUR_NAME]
        if ours.plan_file is None or OUR_NAME in faults(row):
            note(f"{instance.name} is left out of the tracker's CSV, as it has no sound plan")
            continue
        plan = with_plan(ours, instance.puzzle, plans.read(ours.plan_file)[0].plan or ()).plan
        if plan is None:
            cause = "is no longer the plan that was kept; delete it, and the run is made again"
            raise InputError(str(ours.plan_file), None, cause)
        paths = tracker.paths_of(plan)
        numbers = [len(paths), ours.lower_bound, tracker.cost_of(paths)]
        writer.writerow([*_scenario(instance), *numbers, "\n".join(paths), "FALSE"])
    return text.getvalue()


def _scenario(instance: Instance) -> tuple[str, ...]:
    """The map, the type and the number by which the tracker knows an instance's scenario."""
    parts = tracker.SCENARIO.fullmatch(instance.stem)
    if not parts or parts["map_name"] != instance.map_name:
        cause = "--tracker-csv needs a benchmark's MAP-even-N.scen or MAP-random-N.scen, on MAP.map"
        raise InputError(instance.name, None, cause)
    return parts.groups()
