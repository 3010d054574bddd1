"""The one reader of the docs and of the examples in them."""

import re

from folders import ROOT


def page(path):
    """The text of a page, by its path in the repository."""
    return (ROOT / path).read_text("utf-8")


def section(text, heading):
    """The text under the first heading that starts with these words, to the next of its level."""
    start = re.search(rf"^(#+) {re.escape(heading)}.*\n", text, re.MULTILINE)
    # A line inside a fenced block is no heading, though a row of walls may look like one.
    body = rf"(?:```(?s:.*?)\n```\n|(?!{start[1]} ).*\n)*"
    return re.match(body, text[start.end() :])[0]


def code_blocks(text):
    """The language and the text of each fenced block. A plain block's language is empty."""
    return re.findall(r"^```(\w*)\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


def examples(text, language=""):
    """The text of each fenced block in one language."""
    return [code for each, code in code_blocks(text) if each == language]
