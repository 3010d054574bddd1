"""A model that has never heard of a rule would give wrong answers under it."""

from collections.abc import Iterable

from cpsolve.errors import InputError
from cpsolve.python_file import PythonFile
from cpsolve.variant import flag


def require_support(file: PythonFile, rules: Iterable[str]) -> None:
    """Raise `InputError` unless the file lists each of these optional rules in `SUPPORTS`."""
    declared = vars(file.module()).get("SUPPORTS")
    for rule in rules:
        if not (isinstance(declared, set | frozenset | list | tuple) and rule in declared):
            cause = f"does not say that it supports {flag(rule)}"
            advice = f'once it heeds puzzle.{rule}, add SUPPORTS = {{"{rule}"}}'
            raise InputError(file.name, None, f"{cause}; {advice}")
