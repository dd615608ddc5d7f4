import shutil

import pytest

from aemvc.tables import read_tsv
from tests.report.browser import chromium
from tests.report.folders import MARKUP, build, people, write_pages

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="module")
def index(results, tmp_path_factory):
    """The cohort page of a report that was copied away from its results."""
    copy = shutil.copytree(results / "report", tmp_path_factory.mktemp("a copy #1") / "report")
    return (copy / "index.html").as_uri()


@pytest.fixture
def page(browser):
    """Fails its test on any console error, missing file, or request beyond the disk."""
    context = browser.new_context(viewport={"width": 1440, "height": 900}, offline=True)
    context.set_default_timeout(15_000)
    opened, faults = context.new_page(), []
    opened.on("console", lambda message: message.type == "error" and faults.append(message.text))
    opened.on("pageerror", lambda error: faults.append(str(error)))
    local = ("file:", "data:", "blob:")
    opened.on("request", lambda sent: sent.url.startswith(local) or faults.append(sent.url))
    yield opened
    context.close()
    assert faults == []


def shown(page):
    return page.locator(".card:visible h3 a").all_inner_texts()


def card(page, subject):
    return page.locator(".card").filter(has=page.get_by_text(subject, exact=True))


def open_subject(page, index, subject):
    page.goto(index)
    card(page, subject).locator("h3 a").click()
    page.wait_for_url("**/subjects/*")


def column(page, position):
    return page.locator(f"#regions tbody tr:visible td:nth-child({position})").all_inner_texts()


def picture(page):
    image = page.locator(".stage img")
    image.evaluate("image => image.decode()")
    return image.get_attribute("src").rsplit("/", 1)[1]


def save(page, path):
    with page.expect_download() as download:
        page.click("#save")
    download.value.save_as(path)
    return str(path)


def test_subjects_are_filtered_and_sorted(page, index):
    page.goto(index)
    everybody = shown(page)
    page.select_option("#state", "failed")
    assert shown(page) == ["broken"]
    page.check("#blind")
    assert card(page, "broken").locator(".facts").is_hidden()
    page.select_option("#state", "")
    page.fill("#search", "MOTION cortex")
    assert shown(page) == ["blurred"]
    page.fill("#search", "")
    page.select_option("#order", "icv_mm3")
    page.check("#reversed")
    order = shown(page)
    assert (order[0], order[-1], len(order)) == ("=1+1", "broken", len(everybody))
    page.select_option("#order", "id")
    page.select_option("#label", "CN")
    assert shown(page) == [*(f"CN-{n}" for n in reversed(range(6))), "blurred"]


def test_regions_are_sorted_as_numbers_and_searched(page, index):
    open_subject(page, index, "AD-0")
    assert column(page, 2)[0] == "hippocampal formation, left"
    page.click("#regions th:has-text('ROI')")
    assert column(page, 1) == ["1", "2", "7", "300"]
    for descending in (False, True):
        page.click("#regions th:has-text('Volume')")
        volumes = [int(text.replace(",", "")) for text in column(page, 3)]
        assert volumes == sorted(volumes, reverse=descending)
    page.get_by_label("Search regions").press_sequentially("left hippo x")
    page.keyboard.press("Backspace")
    assert column(page, 1) == ["1"]


def test_a_small_left_hippocampus_is_painted_blue_on_the_left(page, index):
    open_subject(page, index, "AD-0")
    left, right = page.locator("[data-view=mri] canvas").evaluate(
        """canvas => [0.3, 0.7].map(share => [...canvas.getContext("2d")
            .getImageData((3 + share) * canvas.width / 7, 0.7 * canvas.height, 1, 1).data])"""
    )
    assert left[2] > 200 > left[0] and left[3] > 200 > 2 * right[3]
    canvas = page.locator("[data-view=mri] canvas")
    box = canvas.bounding_box()
    canvas.hover(position={"x": 3.3 * box["width"] / 7, "y": 0.7 * box["height"]})
    assert page.inner_text("#pointed").startswith("hippocampal formation, left: z = -")


def test_arrow_keys_walk_through_every_subject_and_keep_the_layer(page, index):
    page.goto(index)
    order = shown(page)
    open_subject(page, index, order[1])
    page.keyboard.press("5")
    for subject in order[2:]:
        with page.expect_navigation():
            page.keyboard.press("ArrowRight")
        assert (page.inner_text("h1"), picture(page)) == (subject, "regions.webp")
    page.keyboard.press("o")
    assert picture(page) == "t1.webp"
    with page.expect_navigation():
        page.keyboard.press("ArrowLeft")
    assert page.inner_text("h1") == order[-2]


def test_ticks_become_exclusions_and_survive_the_next_round(page, tmp_path):
    rows = [*people(2), {"subject": "by sheet", "exclude": "yes"}]
    earlier = tmp_path / "earlier.tsv"
    earlier.write_text("subject\texclude\treason\nCN-1\tall\tmoved\nnot here\tall\twithdrew\n")
    index = (write_pages(build(tmp_path, rows, exclusions=str(earlier))) / "index.html").as_uri()

    open_subject(page, index, MARKUP)
    with page.expect_navigation():
        page.keyboard.press("x")
    assert page.inner_text("dialog h3 a") == MARKUP and picture(page) == "overview.webp"
    reason = '=SUM(1), "x"; p'
    page.keyboard.type(f"xr{reason}\n")
    page.keyboard.press("Escape")
    card(page, "=1+1").get_by_label("PET only").check()
    assert card(page, "by sheet").get_by_label("Exclude").is_disabled()
    page.reload()
    first = save(page, tmp_path / "first.tsv")
    assert "'=1+1\tpet" in (tmp_path / "first.tsv").read_text(encoding="utf-8")

    def excluded(path):
        results = build(tmp_path, rows, exclusions=path)
        write_pages(results)
        return {
            row["subject"]: (row["exclude"], row["exclude_reason"])
            for row in read_tsv(results / "cohort.tsv")
            if row["exclude"] != "no" and row["subject"] != "by sheet"
        }

    kept = {MARKUP: ("yes", reason), "=1+1": ("pet", "ticked on inspection")}
    assert excluded(first) == kept | {"CN-1": ("yes", "moved")}
    page.reload()
    assert page.inner_text("#ticked") == "4 ticked"
    card(page, "CN-1").get_by_label("Exclude").uncheck()
    assert excluded(save(page, tmp_path / "second.tsv")) == kept
    assert "not here\tall\twithdrew" in (tmp_path / "second.tsv").read_text(encoding="utf-8")


def test_a_review_runs_past_the_first_page_of_thumbnails(page, tmp_path):
    results = build(tmp_path, [{"subject": f"s{n}"} for n in range(1, 51)])
    page.goto((write_pages(results) / "index.html").as_uri())
    page.select_option("#order", "id")
    card(page, "s48").locator(".thumbnail").click()
    page.keyboard.press("ArrowRight")
    page.keyboard.press("x")
    page.keyboard.press("Escape")
    card(page, "s49").wait_for()
    assert shown(page) == ["s49", "s50"]
    page.select_option("#state", "ticked")
    assert shown(page) == ["s49"]
