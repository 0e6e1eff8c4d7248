"""Simulation runs whose output files the tests open with third-party readers."""

import csv
import json
import subprocess

import pytest
from built import BINARY, native

NAMES = [
    "a, b",
    'it\'s "quoted"',
    "(x:1)[y];",
    "<script>document.title='ran'</script>",
    "=cmd|' /c calc'!a1",
    "</pre><img src=x onerror=alert(1)>&amp;",
]


class Results:
    def __init__(self, folder, *arguments):
        self.folder = folder
        self.result = native("run", *arguments, f"--out={folder}", cwd=folder.parent)

    def __truediv__(self, name):
        return self.folder / name

    def table(self, name):
        with open(self / name, newline="") as file:
            return list(csv.DictReader(file))


@pytest.fixture(scope="session")
def crowded(tmp_path_factory):
    """Several founders, and a tree that has been thinned."""
    return Results(
        tmp_path_factory.mktemp("crowded") / "out",
        *["crowded", "--size=160x96", "--ticks=1530", "--set=mutation.scale=10"],
        *["--set=lineage.established=5", "--set=lineage.budget=200"],
        "--export=alive,species,energy,nutrient",
    )


@pytest.fixture(scope="session")
def megaplate(tmp_path_factory):
    return Results(
        tmp_path_factory.mktemp("megaplate") / "out",
        *["megaplate", "--size=320x96", "--ticks=30000", "--set=mutation.resistance=0.0002"],
    )


@pytest.fixture(scope="session")
def genesis(tmp_path_factory):
    """A long run with a deep tree."""
    return Results(
        tmp_path_factory.mktemp("genesis") / "out", "genesis", "--size=128x64", "--ticks=12000"
    )


@pytest.fixture(scope="session")
def names():
    return NAMES


@pytest.fixture(scope="session")
def hostile(tmp_path_factory):
    """A run in which every user-chosen name has characters that some format must escape."""
    folder = tmp_path_factory.mktemp("hostile")
    quoted = [json.dumps(name) for name in NAMES]
    lines = [f"description = {quoted[3]}", "[world]", 'size = "64x64"']
    for name in quoted:
        lines += [f"[organisms.{name}]", 'genome = "when energy above 120: divide"']
        lines += ["[[founders]]", f"organism = {name}", "count = 20"]
    lines += ["[[stop]]", f"name = {quoted[5]}", 'statistic = "births"', "above = 0", "from = 300"]
    file = "<b>$(x), 'y'.toml"
    (folder / file).write_text("\n".join(lines))
    return Results(folder / "out", file)


@pytest.fixture(scope="session")
def browser(launch):
    return launch()


@pytest.fixture
def gigaplate():
    def run(*arguments, **options):
        return json.loads(subprocess.check_output([BINARY, *arguments, "--json"], **options))

    return run
