"""The folders of the repository that tests read from."""

from pathlib import Path

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "docs/examples"
CONTESTANTS = ROOT / "tests/contestants"
RELEASED = ROOT / "tests/released"
