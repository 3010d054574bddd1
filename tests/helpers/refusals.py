"""The message with which a text is refused."""

import pytest

import cpsolve
from cpsolve import InputError


def refusal(text, **options):
    with pytest.raises(InputError) as caught:
        cpsolve.parse(text, name="in", **options)
    return str(caught.value)
