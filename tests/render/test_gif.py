"""The animation, decoded again."""

import io
from dataclasses import replace

import pytest
from pictured import (
    FEASIBLE,
    LEAVER,
    LIFT,
    LINE,
    UNKNOWN,
    UNSOLVABLE,
    WALKED,
    first_figure,
    has_first_disc,
    walk,
)
from PIL import Image, ImageSequence

from cpsolve.render import gif, render
from cpsolve.render.style import verdict


def frames(*cases, title="t"):
    animation = Image.open(io.BytesIO(render(cases, ".gif", title)))
    return [frame.convert("RGB") for frame in ImageSequence.Iterator(animation)]


def test_only_a_proven_optimum_is_called_optimal():
    assert verdict(LINE, WALKED) == ("Optimal, 3 steps", "No plan is shorter: proved by CP-SAT.")
    assert verdict(LINE, FEASIBLE) == (
        "3 steps, not proven shortest, with a lower bound of 2",
        "The lower bound is proved by distances.",
    )


def test_only_a_proviso_is_said_to_limit_the_proof():
    proviso, remark = (replace(WALKED, reason=text) for text in ("only if a.py is right", "odd"))
    assert verdict(LINE, proviso)[1].endswith(". The proof holds only if a.py is right")
    assert verdict(LINE, remark)[1].endswith(". Note: odd")


def test_an_unknown_suffix_is_refused():
    with pytest.raises(ValueError, match=r"\.html or \.gif"):
        render([LIFT], ".png", "t")


def test_an_agent_glides_through_the_animation_and_leaves_no_trace():
    xs = [first_figure(frame)[0] for frame in frames(walk(3))]
    assert len(xs) == 19
    assert xs == sorted(set(xs))
    assert xs[-1] - xs[0] == pytest.approx(3 * 36, abs=1)


def test_an_agent_that_has_left_is_gone_from_the_animation():
    first, *_, last = frames(LEAVER)
    assert (has_first_disc(first), has_first_disc(last)) == (True, False)


def test_north_is_up_in_the_animation():
    start, *_, end = map(first_figure, frames(LIFT))
    assert (end[0] - start[0], end[1] - start[1]) == (0, -36)


def test_the_animation_shows_every_case_and_tells_their_statuses_apart():
    pictures = frames((LINE, UNKNOWN), (LINE, UNSOLVABLE), LIFT, title="é猫\n\udcff" * 200)
    assert len(pictures) == 1 + 1 + 7
    assert frames((LINE, FEASIBLE))[0] != frames((LINE, WALKED))[0]


def test_a_long_plan_on_a_huge_map_skips_steps_but_reaches_the_end(monkeypatch):
    monkeypatch.setattr(gif, "FRAMES_A_CASE", 10)
    pictures = frames(walk(3000))
    assert len(pictures) == 11
    assert pictures[0].width < 1100
    assert first_figure(pictures[-1])[0] - first_figure(pictures[0])[0] > 990
