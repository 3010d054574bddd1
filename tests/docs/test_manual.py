"""The manual as a whole: its links, and the README's commands."""

import re
import shutil
import subprocess
import sys

import pytest
from commands import run
from folders import EXAMPLES, ROOT
from manual import examples, page

PAGES = [ROOT / "README.md", ROOT / "models/README.md", *sorted(ROOT.glob("docs/*.md"))]


def anchors(path):
    headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_every_link_leads_somewhere(path):
    links = re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", path.read_text("utf-8"))
    targets = [(path.parent / file if file else path, anchor) for file, anchor in links]
    assert [target for target, _ in targets if not target.exists()] == []
    assert [each for each in targets if each[1] and each[1] not in anchors(each[0])] == []


@pytest.mark.usefixtures("in_tmp_path")
@pytest.mark.parametrize(
    "block", examples(page("README.md"), "console"), ids=lambda b: b.split()[2]
)
def test_the_readme_shows_what_its_commands_print(block):
    shutil.copytree(EXAMPLES, "docs/examples")
    lines, printed = block.splitlines(), ""
    for program, *words in (line.split()[1:] for line in lines if line.startswith("$")):
        if program == "python":
            printed += subprocess.check_output([sys.executable, *words], text=True)
        else:
            printed += run(*words).output
    untimed = (re.split(r"\d+\.\d s", line)[0] for line in lines if line[0] != "$")
    assert [line for line in untimed if line.strip(". ") and line not in printed] == []
