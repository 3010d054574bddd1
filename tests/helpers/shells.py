"""Commands for tests that read alike in `sh` and in `cmd`, and what to know of their processes."""

import sys
import time

import oslex
import psutil
import pytest

WINDOWS = sys.platform == "win32"
LOADING_SECONDS = 12 if WINDOWS else 3  # Ample for a new process to import OR-Tools.
needs_unix = pytest.mark.skipif(WINDOWS, reason="needs sh, signals or file modes")


def python(code):
    """A command that runs this one line, with os, sys and time imported."""
    return oslex.join([sys.executable, "-S", "-c", f"import os, sys, time; {code}"])


def printing(text):
    return python(f"sys.stdout.write(bytes.fromhex({text.encode().hex()!r}).decode())")


def copying(text, target):
    """The target may be a placeholder."""
    return f"{printing(text)} > {target}"


def sleeping(seconds):
    return python(f"time.sleep({seconds})")


ENDLESS = python("any(print('y' * 999) for _ in iter(int, 1))")


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.01)
    return condition()


def is_gone(pid):
    try:
        return psutil.Process(int(pid)).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
