"""The folders of the repository that tests read from."""

from pathlib import Path

ROOT = Path(__file__).parents[2]
DOCS = ROOT / "docs"
EXAMPLES = DOCS / "examples"
CONTESTANTS = ROOT / "tests/contestants"
RELEASED = ROOT / "tests/released"
