"""The one reader of the docs and of the examples in them."""

import re

from folders import ROOT


def page(path):
    """The text of a page, by its path in the repository."""
    return (ROOT / path).read_text("utf-8")


def section(text, heading):
    """The text from the first heading that starts with these words to the next of its level."""
    level = re.search(rf"^(#+) {re.escape(heading)}", text, re.MULTILINE)
    return text[level.start() :].split(f"\n{level[1]} ")[0]


def code_blocks(text):
    """The language and the text of each fenced block. A plain block's language is empty."""
    return re.findall(r"^```(\w*)\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


def examples(text, language=""):
    """The text of each fenced block in one language."""
    return [code for each, code in code_blocks(text) if each == language]
