"""The animation, decoded again, and the page, driven in Chromium."""

import io
import shutil
from dataclasses import replace

import pytest
from PIL import Image, ImageChops, ImageColor, ImageSequence

from cpsolve.puzzles import Agents, Blocks
from cpsolve.render import gif, render
from cpsolve.render.style import FILLS, verdict
from cpsolve.result import Proof, Result, Status


def optimal(plan):
    return Result(
        status=Status.OPTIMAL,
        plan=plan,
        lower_bound=len(plan) - 1,
        backend="cp",
        proof=Proof.CP_SAT,
        solver_calls=1,
        seconds=0,
    )


def walk(steps, name="a"):
    """One agent that walks to the right."""
    plan = tuple(((x, 0),) for x in range(steps + 1))
    return Agents(("." * (steps + 1),), plan[0], plan[-1], (name,)), optimal(plan)


CORNER = Blocks((frozenset({(1, 1)}), frozenset({(0, 0), (1, 0), (0, 1), (-(10**6), 0)})))
LIFT = CORNER, optimal((((0, 0), (0, 0)), ((0, 1), (0, 0))))
LINE, WALKED = walk(3)
FEASIBLE = replace(WALKED, status=Status.FEASIBLE, lower_bound=2, proof=Proof.DISTANCE)
UNKNOWN = replace(FEASIBLE, status=Status.UNKNOWN, plan=None, reason="out of time")
UNSOLVABLE = replace(UNKNOWN, status=Status.UNSOLVABLE, lower_bound=None, reason="a is shut in")


def first_figure(picture):
    """The middle of the pixels that have the first figure's colour."""
    fill = Image.new("RGB", picture.size, ImageColor.getrgb(FILLS[0]))
    difference = ImageChops.difference(picture.convert("RGB"), fill).convert("L")
    left, top, right, bottom = difference.point(lambda level: 255 * (level == 0)).getbbox()
    return (left + right) // 2, (top + bottom) // 2


def frames(*cases, title="t"):
    animation = Image.open(io.BytesIO(render(cases, ".gif", title)))
    return [frame.convert("RGB") for frame in ImageSequence.Iterator(animation)]


def test_only_a_proven_optimum_is_called_optimal():
    assert verdict(WALKED) == ("Optimal: 3 steps", "No plan is shorter: proved by CP-SAT.")
    assert verdict(FEASIBLE) == (
        "Feasible: 3 steps, not proved shortest",
        "Lower bound 2, proved by distances alone.",
    )


def test_an_unknown_suffix_is_refused():
    with pytest.raises(ValueError, match=r"\.html or \.gif"):
        render([LIFT], ".png", "t")


def test_an_agent_glides_through_the_animation_and_leaves_no_trace():
    xs = [first_figure(frame)[0] for frame in frames(walk(3))]
    assert len(xs) == 19
    assert xs == sorted(set(xs))
    assert xs[-1] - xs[0] == pytest.approx(3 * 36, abs=1)


PASSING = (((1, 0), (0, 0)), ((1, 0), (1, 0)), ((1, 0), (2, 0)))
LEAVER = (
    Agents(("...",), PASSING[0], PASSING[-1]),
    replace(optimal(PASSING), rules=("leave_at_goal",)),
)


def has_first_disc(picture):
    colours = picture.convert("RGB").getcolors(1 << 24)
    return any(count > 100 and colour == ImageColor.getrgb(FILLS[0]) for count, colour in colours)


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


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not shutil.which("chromium"):
        pytest.skip("Chromium is not on the PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-gpu", "--disable-quic"]
        )


@pytest.fixture
def visit(browser, tmp_path):
    """Open a page of cases. It must raise no error and fetch nothing but itself."""
    file, errors, requests = tmp_path / "plan.html", [], []
    page = browser.new_page(viewport={"width": 700, "height": 500})
    page.on("pageerror", lambda error: errors.append(error))
    page.on("request", lambda request: requests.append(request.url))

    def visit(*cases, title="t"):
        file.write_bytes(render(cases, ".html", title))
        page.goto(file.as_uri())
        return page

    yield visit
    page.close()
    assert (errors, requests) == ([], [file.as_uri()])


def on_screen(page):
    return first_figure(Image.open(io.BytesIO(page.screenshot())))


def test_keys_buttons_and_the_slider_step_through_the_plan(visit):
    page = visit(walk(3))
    start = on_screen(page)
    for key, step in [("ArrowLeft", 0), ("ArrowRight", 1), ("End", 3), ("ArrowRight", 3)]:
        page.keyboard.press(key)
        assert page.inner_text("#step") == f"Step {step} of 3"
    assert on_screen(page) == (start[0] + 3 * 96, start[1])
    page.click("#back")
    assert (page.inner_text("#step"), page.inner_text("#moves")) == ("Step 2 of 3", "a right")
    page.fill("#slider", "1")
    assert on_screen(page) == (start[0] + 96, start[1])
    page.press("#slider", "ArrowRight")
    assert page.inner_text("#step") == "Step 2 of 3"


def test_an_agent_that_has_left_is_gone_from_the_page(visit):
    page = visit(LEAVER)
    assert has_first_disc(Image.open(io.BytesIO(page.screenshot())))
    page.keyboard.press("End")
    assert not has_first_disc(Image.open(io.BytesIO(page.screenshot())))


def test_play_can_be_paused_and_stops_at_the_end(visit):
    page = visit(walk(30))
    page.select_option("#speed", "Slow")
    page.click("#play")
    assert page.inner_text("#play") == "Pause"
    page.keyboard.press("Space")
    assert page.inner_text("#play") == "Play"
    page.select_option("#speed", "Fastest")
    page.click("#play")
    page.wait_for_selector("#play:text('Play')")
    assert page.inner_text("#step") == "Step 30 of 30"


def test_the_page_shows_every_case_with_its_status_and_reason(visit):
    page = visit(LIFT, (LINE, FEASIBLE), (LINE, UNKNOWN), (LINE, UNSOLVABLE))
    start = on_screen(page)
    page.keyboard.press("End")
    assert page.inner_text("#moves") == "1 up"
    assert on_screen(page)[1] < start[1]
    page.keyboard.press("ArrowDown")
    assert "not proved shortest" in page.inner_text("#headline")
    start = on_screen(page)
    for index, reason in [(2, "out of time"), (3, "a is shut in")]:
        page.select_option("#cases", index=index)
        assert reason in page.inner_text("#detail")
        assert page.is_disabled("#play")
        assert on_screen(page)[0] == start[0]


def test_a_click_follows_an_agent_even_after_zooming_and_panning(visit):
    page = visit(walk(40))
    for _ in range(3):
        page.keyboard.press("+")
    for _ in range(3):
        page.drag_and_drop("#board", "#board", source_position={"x": 9, "y": 9})
    page.mouse.click(*on_screen(page))
    assert page.inner_text("#moves") == "Agent a is on (0, 0); its goal is (40, 0)"


def test_names_titles_and_reasons_stay_text(visit):
    text = "</script></title><!--<img src=x> $data &amp; \"'"
    puzzle, result = walk(1, name=text)
    page = visit((puzzle, replace(result, reason=text)), title=text)
    page.keyboard.press("End")
    assert page.title() == page.inner_text("h1") == text
    assert page.inner_text("#moves") == f"{text} right"
    assert page.inner_text("#detail").endswith(text)
    assert page.locator("img").count() == 0
