"""The page, driven in Chromium."""

import io
import shutil
from dataclasses import replace

import pytest
from pictured import (
    BACK,
    CRASH,
    ERRAND,
    FEASIBLE,
    LEAVER,
    LIFT,
    LINE,
    UNKNOWN,
    UNSOLVABLE,
    first_figure,
    has_first_disc,
    optimal,
    walk,
)
from PIL import Image, ImageColor

import cpsolve
from cpsolve.core.statement import ILLEGAL, Statement
from cpsolve.puzzles import Agents, Rush
from cpsolve.render import checked_case, draw, render
from cpsolve.render.layout import lay_out
from cpsolve.render.style import ALERT, FILLS, INK, PAPER, RED_CAR, WALL, fills

pytestmark = pytest.mark.slow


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
    page = browser.new_page(viewport={"width": 700, "height": 500}, has_touch=True)
    page.on("pageerror", lambda error: errors.append(error))
    page.on("request", lambda request: requests.append(request.url))

    def visit(*cases, title="t", write=render):
        file.write_bytes(write(cases, ".html", title))
        page.goto(file.as_uri())
        return page

    yield visit
    page.close()
    assert (errors, {url.split("#")[0] for url in requests}) == ([], {file.as_uri()})


def screenshot(page):
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
    return Image.open(io.BytesIO(page.screenshot())).convert("RGB")


def on_screen(page):
    return first_figure(screenshot(page))


def crowd(side=60):
    """Agent 0, which alone has the first colour, walks far to the right; the others stay."""
    others = tuple((x, 50) for x in range(7))
    plan = tuple(((x, 5), *others) for x in range(3, 50))
    return Agents(("." * side,) * side, plan[0], plan[-1]), optimal(plan)


def board_box(page):
    box = page.locator("#board").bounding_box()
    return box["x"], box["y"], box["x"] + box["width"], box["y"] + box["height"]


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
    assert has_first_disc(screenshot(page))
    page.keyboard.press("End")
    assert not has_first_disc(screenshot(page))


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
    assert "not proven shortest" in page.inner_text("#headline")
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
    assert page.inner_text("#followed") == "Agent a is on (0, 0); its goal is (40, 0)"


def test_names_titles_and_reasons_stay_text(visit):
    text = "</script></title><!--<img src=x> $data &amp; \"'"
    puzzle, result = walk(1, name=text)
    page = visit((puzzle, replace(result, reason=text)), title=text)
    page.keyboard.press("End")
    assert page.title() == page.inner_text("h1") == text
    assert page.inner_text("#moves") == f"{text} right"
    assert page.inner_text("#detail").endswith(text)
    assert page.locator("img").count() == 0


def test_the_field_selects_and_centres_an_agent_which_then_stays_in_view(visit):
    page = visit(crowd())
    left, top, right, bottom = board_box(page)
    page.fill("#find", "99")
    assert page.inner_text("#followed") == "No agent has that name"
    page.fill("#find", "0")
    assert page.inner_text("#followed").startswith("Agent 0 is on (3, 5)")
    assert on_screen(page) == pytest.approx(((left + right) / 2, (top + bottom) / 2), abs=2)
    page.keyboard.press("Enter")
    page.mouse.move(right - 5, bottom - 5)
    for _ in range(4):
        page.mouse.wheel(0, -100)
    assert left < on_screen(page)[0] < right
    page.select_option("#speed", "Fastest")
    page.click("#play")
    page.wait_for_selector("#step:text('Step 46 of 46')")
    assert left < on_screen(page)[0] < right


def test_the_wheel_and_a_pinch_zoom_about_the_pointer(visit):
    def size():
        fill = ImageColor.getrgb(FILLS[0])
        return {colour: n for n, colour in screenshot(page).getcolors(1 << 20)}[fill]

    page = visit(crowd(side=51))
    (x, y), before = on_screen(page), size()
    page.mouse.move(x, y)
    for _ in range(3):
        page.mouse.wheel(0, -100)
    assert on_screen(page) == pytest.approx((x, y), abs=4)
    assert size() > 2 * before
    (x, y), before, session = on_screen(page), size(), page.context.new_cdp_session(page)
    for kind, apart in [("touchStart", 20), ("touchMove", 40), ("touchMove", 60), ("touchEnd", 0)]:
        points = [{"x": x + side * apart, "y": y} for side in (-1, 1) if apart]
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    assert on_screen(page) == pytest.approx((x, y), abs=8)
    assert size() > 4 * before


def test_the_keyboard_alone_chooses_pans_stops_following_and_lists_its_keys(visit):
    page = visit(crowd())
    whole = on_screen(page)
    for key in ("/", "1", "Enter", "p"):
        page.keyboard.press(key)
    assert page.inner_text("#followed").startswith("Agent 0 ")
    x, y = on_screen(page)
    for key in ("d", "s", "Escape"):
        page.keyboard.press(key)
    assert on_screen(page) == pytest.approx((x - 60, y - 60), abs=2)
    assert page.inner_text("#moves") == "Start"
    page.keyboard.press("0")
    assert on_screen(page) == whole
    page.keyboard.press("?")
    assert page.get_by_text("Stop following").is_visible()


def test_after_back_the_menu_and_the_board_show_the_case_that_was_left(visit):
    page = visit(walk(1), walk(2), walk(3))
    page.select_option("#cases", index=2)
    page.goto("about:blank")
    page.go_back()
    assert page.input_value("#cases").startswith("Case 3")
    assert page.inner_text("#step") == "Step 0 of 3"


def test_up_on_the_slider_is_one_step_and_space_after_a_click_plays(visit):
    page = visit(walk(1), walk(30))
    page.keyboard.press("ArrowDown")
    page.press("#slider", "ArrowUp")
    assert page.inner_text("#step") == "Step 1 of 30"
    page.click("#forward")
    page.keyboard.press("Space")
    assert page.inner_text("#play") == "Pause"


@pytest.mark.parametrize(("width", "height"), [(390, 720), (720, 320)])
def test_on_a_phone_no_text_is_cut_and_nothing_covers_the_board(visit, width, height):
    page = visit((LINE, replace(UNSOLVABLE, reason="a is shut in, " * 12)), LIFT)
    page.set_viewport_size({"width": width, "height": height})
    _, top, right, bottom = board_box(page)
    assert (right <= width, bottom <= height, bottom - top >= 240) == (True, True, True)
    for each in page.locator(":is(header, footer) :is(p, button, select, input):visible").all():
        x, y, across, down = each.bounding_box().values()
        assert x >= right or y >= bottom or y + down <= top
        assert x + across <= width
        assert each.evaluate("e => e.tagName != 'P' || e.scrollHeight <= e.clientHeight")


def test_boxes_that_still_overlap_are_marked_and_named(visit):
    def marked():
        return ImageColor.getrgb(ALERT) in {c for _, c in screenshot(page).getcolors(1 << 20)}

    page = visit(LIFT)
    assert (marked(), page.inner_text("#note")) == (True, "Boxes overlap: 1 and 2")
    page.keyboard.press("End")
    assert (marked(), page.inner_text("#note")) == (False, "All boxes are apart")


def test_the_page_names_the_rules_and_says_when_an_agent_leaves(visit):
    page = visit(LEAVER)
    assert "No plan is shorter with --leave-at-goal" in page.inner_text("#detail")
    page.keyboard.press("ArrowRight")
    assert page.inner_text("#moves") == "1 right, 0 has left"


def test_following_shows_the_way_ahead_and_the_other_moves(visit):
    page = visit(crowd())
    left, _, right, _ = board_box(page)
    page.keyboard.press("n")
    page.fill("#slider", "25")
    assert page.inner_text("#moves") == "0 right"
    assert on_screen(page)[0] < left + 0.62 * (right - left)


def test_space_plays_after_a_list_was_used_and_a_reload_keeps_the_step(visit):
    page = visit(walk(1), walk(30))
    page.select_option("#cases", index=1)
    page.fill("#slider", "7")
    page.reload()
    assert page.inner_text("#step") == "Step 7 of 30"
    page.press("#speed", "Space")
    assert page.inner_text("#play") == "Pause"


def test_the_red_car_and_its_exit_stand_out_and_the_moved_car_is_marked(visit):
    def pixels(colour):
        return {c: n for n, c in screenshot(page).getcolors(1 << 20)}[ImageColor.getrgb(colour)]

    lanes = [f"{c}{c}.{c.lower()}{c.lower()}." for c in "BCDEF"]
    board = Rush(["AA..GG", *lanes])
    start = tuple(car.cells[0] for car in board.cars)
    page = visit((board, optimal((start, (start[0], (1, 1), *start[2:])))))
    scene = lay_out(board, None)
    assert fills(scene).count(RED_CAR) == 1
    image, (left, top, right, bottom) = screenshot(page), board_box(page)
    exit_side = image.crop(((left + right) / 2 + 0.37 * (bottom - top), top, right, bottom))
    assert ImageColor.getrgb(RED_CAR) in {colour for _, colour in exit_side.getcolors(1 << 20)}
    before = pixels(INK)
    page.keyboard.press("End")
    assert pixels(INK) > 1.1 * before


def test_the_page_draws_a_sites_rules_and_names_those_of_an_agent(visit):
    plan = (((0, 0),), ((1, 0),), ((2, 0),))
    rules = {"one_way": [((3, 0), (4, 0))], "closed": [((4, 0), 1, 1)], "deadline": [5]}
    page = visit(
        (Agents(["....."], plan[0], potential_goals=[[(2, 0), (3, 0)]], **rules), optimal(plan))
    )
    x, y = on_screen(page)
    paper, wall = map(ImageColor.getrgb, (PAPER, WALL))
    start = screenshot(page)
    assert start.getpixel((x + 3 * 96 + 48, y)) == wall
    assert start.getpixel((x + 3 * 96, y)) != paper == start.getpixel((x + 4 * 96, y))
    page.keyboard.press("n")
    assert page.inner_text("#followed").endswith("any of 2 goals; its deadline is step 5")
    page.keyboard.press("Escape")
    page.fill("#slider", "1")
    assert screenshot(page).getpixel((x + 4 * 96, y)) != paper


def test_the_page_plays_inside_a_notebook(browser, tmp_path):
    puzzle = Agents(["..."], [(0, 0)], [(2, 0)], ['"></iframe><b>'])
    picture = cpsolve.show(puzzle, optimal((((0, 0),), ((1, 0),), ((2, 0),))))
    (tmp_path / "notebook.html").write_text(picture._repr_html_(), "utf-8")
    page, errors = browser.new_page(), []
    page.on("pageerror", lambda error: errors.append(error))
    page.goto((tmp_path / "notebook.html").as_uri())
    frame = page.frames[1]
    frame.click("#forward")
    frame.wait_for_function("location.hash.endsWith('step-1')")
    assert (errors, page.locator("b").count()) == ([], 0)
    page.close()


def pixels_of(page, colour):
    counts = {each: count for count, each in screenshot(page).getcolors(1 << 20)}
    return counts.get(ImageColor.getrgb(colour), 0)


def test_a_checked_page_opens_at_the_first_fault_and_shows_both_agents_there(visit):
    legal = checked_case(LINE, Statement(plan=walk(3)[1].plan), "legal")
    crash, back = (checked_case(p, Statement(status=ILLEGAL, plan=s), "") for p, s in (CRASH, BACK))
    page = visit(legal, crash, back, write=draw)
    assert page.inner_text("#step") == "Step 1 of 1"
    assert "A red frame marks" in page.inner_text("#detail")
    assert min(pixels_of(page, fill) for fill in FILLS[:2]) > 2000
    page.keyboard.press("ArrowDown")
    assert (page.inner_text("#step"), has_first_disc(screenshot(page))) == ("Step 4 of 4", True)
    page.fill("#slider", "3")
    assert not has_first_disc(screenshot(page))
    page.keyboard.press("Home")
    page.reload()
    assert page.inner_text("#step") == "Step 0 of 4"


def test_clicks_on_a_diamond_follow_its_team_and_one_on_a_closure_gives_its_steps(visit):
    closed = [((3, 0), 20, 30), ((4, 0), 40, 50)]
    site = Agents(["....."], [(0, 0), (1, 0)], [(2, 0), (3, 0)], any_goal=True, closed=closed)
    page = visit((site, replace(UNSOLVABLE, rules=("any_goal", "closed"))))
    assert "20 to 30; (4, 0) is closed at steps 40 to 50" in page.inner_text("#key")
    left, top, right, bottom = board_box(page)
    x, y = (left + right) / 2, (top + bottom) / 2
    assert screenshot(page).getpixel((x + 2 * 96 - 40, y - 40)) == ImageColor.getrgb(WALL)
    for name in ("0", "1", ""):
        page.mouse.click(x, y)
        assert page.input_value("#find") == name
    page.mouse.click(x + 2 * 96, y)
    assert page.inner_text("#key") == "(4, 0) is closed at steps 40 to 50"


def test_following_rings_only_the_end_of_the_way(visit):
    page = visit(walk(5))
    x, y = on_screen(page)
    page.keyboard.press("n")
    picture, outside = screenshot(page), screenshot(page).getpixel((2, y))
    assert [picture.getpixel((x + 96 * n, y - 59)) != outside for n in (3, 5)] == [False, True]


def test_the_label_of_a_shared_goal_lies_above_the_trails(visit):
    site = Agents(["..."], [(0, 0), (2, 0)], [(1, 0), (1, 0)], ["MM", "WW"], leave_at_goal=True)
    plan = (((0, 0), (2, 0)), ((1, 0), (2, 0)), ((1, 0), (1, 0)))
    page = visit((site, replace(optimal(plan), rules=("leave_at_goal",))))
    left, top, right, bottom = board_box(page)
    x, y = (left + right) // 2, (top + bottom) // 2
    on_the_trail = screenshot(page).crop((x - 30, y - 6, x + 30, y))
    assert ImageColor.getrgb(INK) in [colour for _, colour in on_the_trail.getcolors(360)]


def test_the_page_shows_headings_stops_and_service_and_shades_the_waits(visit):
    page = visit((ERRAND[0], optimal(ERRAND[1])))
    page.keyboard.press("End")  # No ring is left there to be taken for the disc.
    x, y = on_screen(page)
    paper, ink, fill = map(ImageColor.getrgb, (PAPER, INK, FILLS[0]))

    def colours(step, *places):
        page.fill("#slider", str(step))
        picture = screenshot(page)
        return [picture.getpixel((x + round(96 * dx), y + round(96 * dy))) for dx, dy in places]

    assert colours(0, (0.38, 0), (1, 0.33)) == [ink, fill]  # The tip and the ring.
    assert colours(4, (1, -0.38), (1.5, 0.3)) == [ink, ink]  # The tip and the frame.
    assert page.inner_text("#moves") == "a turns north and serves stop 1"
    assert colours(6, (1, 0.33), (0.47, 0.47)) == [paper, paper]
    page.keyboard.press("h")
    assert [each == paper for each in colours(6, (0.47, 0.47), (1, 0))] == [False, True]
    assert page.inner_text("#note") == "Most waits: 1 of 1, on (0, 0)"
