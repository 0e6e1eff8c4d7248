"""Third-party libraries read each export, and find the expected data."""

from itertools import pairwise

import dendropy
import numpy as np
import pandas as pd
import pyfish
import pytest
from phyloframe import legacy as phyloframe
from phylotrackpy.systematics import Systematics


@pytest.fixture(params=["crowded", "megaplate", "genesis", "hostile"])
def run(request):
    return request.getfixturevalue(request.param)


def parents(run):
    """Each species' number, and its parent's."""
    lists = {int(row["id"]): row["ancestor_list"][1:-1] for row in run.table("phylogeny.csv")}
    return {child: None if parent == "none" else int(parent) for child, parent in lists.items()}


def newick(run):
    return dendropy.Tree.get(
        path=run / "phylogeny.nwk", schema="newick", suppress_leaf_node_taxa=True
    )


def test_phyloframe_finds_a_valid_tree_in_time_order(run):
    tree, expected = pd.read_csv(run / "phylogeny.csv"), parents(run)
    assert phyloframe.alifestd_validate(tree)
    assert phyloframe.alifestd_is_chronologically_ordered(tree)
    roots = {child for child, parent in expected.items() if parent is None}
    assert set(phyloframe.alifestd_find_root_ids(tree)) == roots
    assert set(phyloframe.alifestd_find_leaf_ids(tree)) == set(expected) - set(expected.values())
    assert tree["population"].sum() == run.result["population"]


def test_phylotrackpy_finds_the_living_and_all_their_ancestors(run):
    systematics, expected = Systematics(), parents(run)
    # `load_from_file` injects NumPy's names into its caller's globals, so it gets throwaway ones.
    arguments = [str(run / "phylogeny.csv"), "species", False, False]
    eval("load(*arguments)", {"load": systematics.load_from_file, "arguments": arguments})
    living = systematics.get_active_taxa()
    assert len(living) == run.result["species"]
    names = {int(row["id"]): row["species"] for row in run.table("phylogeny.csv")}
    found, waiting = {}, list(living)
    while waiting:
        taxon = waiting.pop()
        parent = taxon.get_parent()
        found[taxon.get_id()] = parent and parent.get_id()
        waiting += [parent] if parent and parent.get_id() not in found else []
    assert found == {child: expected[child] for child in found}
    rows = [row for row in run.table("phylogeny.csv") if row["destruction_time"] == "inf"]
    assert {names[taxon.get_id()] for taxon in living} == {row["species"] for row in rows}


def test_dendropy_finds_the_tree_of_the_table(run):
    rows, expected = {int(row["id"]): row for row in run.table("phylogeny.csv")}, parents(run)
    numbers = {row["species"]: number for number, row in rows.items()}

    def number(node):
        return numbers[node.label.split(" ")[0]] if node and node.label else None

    nodes = [node for node in newick(run) if node.label]
    assert {number(node): number(node.parent_node) for node in nodes} == expected
    for node in nodes:
        ticks = sum(above.edge_length or 0 for above in node.ancestor_iter(inclusive=True))
        assert ticks == int(rows[number(node)]["origin_time"])


def test_pyfish_finds_the_clade_populations_in_the_muller_tables(run):
    tables = [pd.read_csv(run / f"muller-{name}.csv") for name in ["populations", "parents"]]
    stack, *_ = pyfish.process_data(*tables)
    shares = stack[run.result["tick"]].groupby(level=0).sum()
    for clade in run.table("clades.csv"):
        cells = shares.get(int(clade["clade"]), 0) * run.result["population"]
        assert cells == pytest.approx(int(clade["population"]))
    cells = tables[0].groupby("Step")["Pop"].sum()
    assert all(cells[int(row["tick"])] == int(row["population"]) for row in run.table("stats.csv"))


def test_numpy_finds_the_world_in_the_planes(crowded):
    alive, species, energy, nutrient = (
        np.load(crowded / f"{name}.npy") for name in ["alive", "species", "energy", "nutrient"]
    )
    last = crowded.table("stats.csv")[-1]
    assert alive.shape == (96, 160)
    assert np.array_equal(alive == 1, np.isfinite(energy))
    assert np.nansum(energy, dtype=float) == int(last["stored_cells"])
    assert np.nansum(nutrient, dtype=float) == int(last["stored_nutrient"])
    living = [row for row in crowded.table("phylogeny.csv") if row["destruction_time"] == "inf"]
    founders = [row for row in living if row["ancestor_list"] == "[none]"]
    numbered = [(int(row["species"].split("s")[1]), row) for row in founders]
    numbered += enumerate((row for row in living if row not in founders), start=256)
    cells = {number: int(row["population"]) for number, row in numbered}
    assert dict(zip(*np.unique(species[alive == 1], return_counts=True), strict=True)) == cells


def test_the_megaplate_tree_and_clades_climb_one_band_at_a_time(megaplate):
    assert megaplate.result["stopped"] == "the top band is reached"
    steps = [0, 3.4, 6.8, 10.2, 13.6]
    rows, above = (
        {int(row["id"]): row for row in megaplate.table("phylogeny.csv")},
        parents(megaplate),
    )
    line = [
        max(
            rows,
            key=lambda id: (float(rows[id]["resistance"]) == 13.6, int(rows[id]["population"])),
        )
    ]
    while above[line[0]] is not None:
        line.insert(0, above[line[0]])
    resistances = [float(rows[id]["resistance"]) for id in line]
    assert sorted(set(resistances)) == steps
    assert all(abs(b - a) == pytest.approx(3.4) for a, b in pairwise(resistances))

    clades = megaplate.table("clades.csv")
    arrivals = [
        min(
            int(row["Step"])
            for row in megaplate.table("muller-populations.csv")
            if row["Pop"] != "0" and float(clades[int(row["Id"])]["resistance"] or 0) == step
        )
        for step in steps
    ]
    assert all(a < b for a, b in pairwise(arrivals))


def test_names_stay_text_in_csv(hostile, names):
    def escaped(cell):
        return f"'{cell}" if cell.startswith("=") else cell

    assert {escaped(name) for name in names} <= {row["name"] for row in hostile.table("clades.csv")}
    assert {f"founder_{name}" for name in names} <= set(hostile.table("stats.csv")[0])
    for file in hostile.folder.glob("*.csv"):
        for row in hostile.table(file.name):
            assert not any(cell.startswith(tuple("=+@")) for cell in [*row, *row.values()])


def test_names_stay_text_in_newick(hostile, names):
    founders = newick(hostile).seed_node.child_nodes()
    assert sorted(node.label.split(" ", 1)[1] for node in founders) == sorted(names)
