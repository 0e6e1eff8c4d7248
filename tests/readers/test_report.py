"""The report, in a real browser."""

import csv
import shlex
from xml.etree import ElementTree

import pytest


@pytest.fixture
def show(browser):
    """Opens a run's report, which must ask for no other file and raise no error or dialog."""
    page, problems = browser.new_page(), []
    for event in ["console", "dialog", "pageerror"]:
        page.on(event, lambda problem: problems.append(problem))
    page.on(
        "request", lambda request: request.is_navigation_request() or problems.append(request.url)
    )

    def show(run):
        page.goto((run / "report.html").as_uri())
        return page

    yield show
    page.close()
    assert problems == []


def test_it_draws_the_world_the_charts_and_the_genomes(show, crowded):
    page = show(crowded)
    assert page.locator("img").evaluate("picture => picture.naturalWidth") >= 160
    assert f"{crowded.result['population']:,}" in page.locator("dl").inner_text()
    charts = page.locator("svg").all()
    assert len(charts) >= 4
    for chart in charts:
        widths = chart.locator("path").evaluate_all("all => all.map(one => one.getBBox().width)")
        assert max(widths) > 200
    assert "divide" in page.locator("article pre").first.inner_text()


def test_it_follows_a_dark_screen_and_prints_light(show, crowded):
    page = show(crowded)
    colours = """() => [getComputedStyle(document.body).backgroundColor,
        getComputedStyle(document.querySelector("svg text")).fill]"""
    page.emulate_media(color_scheme="dark")
    assert page.evaluate(colours) == ["rgb(7, 11, 22)", "rgb(228, 233, 244)"]
    page.emulate_media(color_scheme="dark", media="print")
    assert page.evaluate(colours) == ["rgb(255, 255, 255)", "rgb(26, 26, 26)"]


def test_each_chart_is_a_file_of_its_own_and_a_table(show, hostile, names, tmp_path):
    page = show(hostile)
    assert page.locator("figcaption a").count() == 2 * page.locator("svg").count()
    for link in page.locator("#chart-cells a, #chart-muller a").all():
        with page.expect_download() as download:
            link.click()
        download.value.save_as(tmp_path / download.value.suggested_filename)
    drawing = ElementTree.parse(tmp_path / "muller.svg")
    texts = {text.text for text in drawing.iter("{http://www.w3.org/2000/svg}text")}
    assert texts >= {"tick", *names}
    with open(tmp_path / "cells.csv", newline="") as file:
        plotted = [(row["tick"], row["all"]) for row in csv.DictReader(file)]
    assert plotted == [(row["tick"], row["population"]) for row in hostile.table("stats.csv")]
    with open(tmp_path / "muller.csv", newline="") as file:
        assert not any(row["clade"].startswith("=") for row in csv.DictReader(file))


def test_it_fits_a_phone(show, crowded):
    page = show(crowded)
    page.set_viewport_size({"width": 375, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 375


@pytest.mark.parametrize("name", ["crowded", "hostile"])
def test_its_command_and_its_recording_repeat_the_run(show, gigaplate, request, tmp_path, name):
    run = request.getfixturevalue(name)
    page = show(run)
    program, *arguments = shlex.split(page.locator("#repeat").inner_text())
    assert program == "gigaplate"
    assert gigaplate(*arguments, cwd=run.folder.parent)["hash"] == run.result["hash"]
    with page.expect_download() as download:
        page.get_by_text("its recording").click()
    download.value.save_as(tmp_path / "run.gprec")
    assert gigaplate("replay", tmp_path / "run.gprec")["hash"] == run.result["hash"]


def test_the_muller_plot_of_the_megaplate_names_each_step(show, megaplate):
    legend = show(megaplate).locator("#chart-muller svg > text").all_text_contents()
    legend = " ".join(legend)
    assert all(f"MIC ×{round(2 ** (3.4 * step))}" in legend for step in [1, 2, 3, 4]), legend


def test_names_stay_text(show, hostile, names):
    page = show(hostile)
    assert page.locator("script, b, [onerror]").count() == 0
    assert page.title().startswith("<b>$(x), 'y'")
    text = page.locator("body").inner_text()
    assert [name for name in names if name not in text] == []
