"""The gallery and the benchmark page, which are built on the npm package."""

import re

import pytest
from built import native, wait_for

from viewer import difference, picture

EXHIBITS = ["vortices", "galaxy", "ripples", "particles", "spectrum", "filter", "clusters"]


@pytest.mark.full
def test_every_exhibit_draws_and_names_its_backend(new_page, site, subtests):
    page = new_page(False)
    page.goto(f"{site}gallery/#vortices")
    page.wait_for_selector("text=ms on the CPU")
    assert page.locator("nav a").count() == len(EXHIBITS)
    last = None
    for name in EXHIBITS:
        with subtests.test(name):
            page.click(f"nav a[href='#{name}']")
            page.wait_for_selector(f"nav a[href='#{name}'][aria-current=true]")
            page.wait_for_selector("text=/[\\d.]+ ms on the CPU/")
            drawn = picture(page.locator("canvas"))[10:350, 10:-10]
            assert drawn.std(axis=(0, 1)).max() > 5
            assert last is None or difference(drawn, last) > 0.02
            last = drawn
    page.select_option("#backend", "gpu")
    page.wait_for_selector("#fault >> text=no GPU")


def test_an_obstacle_is_drawn_into_a_flow_on_the_gpu(new_page, site):
    page = new_page(True)
    page.goto(f"{site}gallery/")
    page.wait_for_selector("nav a")
    page.select_option("#backend", "gpu")
    page.wait_for_selector("text=/[\\d.]+ ms on the GPU/")
    canvas = page.locator("canvas")
    assert picture(canvas)[100, 500].min() > 150
    canvas.click(position={"x": 500, "y": 100})
    wait_for("the obstacle", lambda: picture(canvas)[100, 500].max() < 50)


@pytest.mark.parametrize("backend", ["cpu", pytest.param("gpu", marks=pytest.mark.full)])
def test_the_benchmark_reports_a_figure(new_page, site, backend):
    page = new_page(True)
    page.goto(f"{site}gallery/benchmark.html")
    for name, value in {"backend": backend, "size": "128x64", "ticks": "20"}.items():
        page.select_option(f"[name={name}]", value)
    page.click("#run")
    report = page.wait_for_selector("#report, #fault >> visible=true").text_content()
    speed, floor = (float(rate) for rate in re.findall(r"([\d.]+) (?:ticks|copies)/s", report))
    assert 0 < speed < floor
    assert ("CPU" in report.splitlines()[0]) == (backend == "cpu")
    assert native("run", "crowded", "--size=128x64", "--ticks=30")["hash"] in report


def test_the_benchmark_can_be_stopped(new_page, site):
    page = new_page(False)
    page.goto(f"{site}gallery/benchmark.html")
    page.select_option("[name=size]", "2048x1024")
    page.click("#run")
    page.wait_for_selector("text=Warming up")
    page.click("#stop")
    page.wait_for_selector("text=Stopped.")
    assert page.is_enabled("#run") and page.is_hidden("#fault") and page.is_hidden("#report")
