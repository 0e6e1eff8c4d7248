"""The strain that draws a shared nutrient lower wins (Tilman 1982)."""

from collections.abc import Iterator

import numpy as np

from .lab import BLUE, ORANGE, Finding, Lab, Run, having, on_most

STRAINS = {"gleaner": BLUE, "glutton": ORANGE}
OUTFLOWS = [0.02, 0.07]


def level(runs: list[Run]) -> float:
    """The nutrient at a position, over the second half of runs of one strain alone."""
    levels = [run["stored_nutrient"] / run["open_ground"] for run in runs]
    return float(np.mean([series[len(series) // 2 :] for series in levels]))


def check(lab: Lab) -> Iterator[Finding]:
    quick = ["seeds=2", "size=96x96"]
    alone = lab.sweep("alone", quick=quick)
    winners = {}
    for outflow in OUTFLOWS:
        runs = having(alone, "events.2.share", outflow)
        levels = {strain: level(having(runs, "founders.1.organism", strain)) for strain in STRAINS}
        winners[outflow] = min(levels, key=lambda strain: levels[strain])
        measured = " and ".join(f"the {strain} at {levels[strain]:.0f}" for strain in STRAINS)
        lasted = all(run["population"][-1] > 0 for run in runs)
        yield Finding(lasted, f"alone at outflow {outflow}, {measured} hold the nutrient")
    yield Finding(len(set(winners.values())) == 2, "the predicted winner changes with the outflow")

    together = lab.sweep("together", quick=quick)
    with lab.plot("exclusion", 2) as panels:
        for panel, (outflow, winner) in zip(panels, winners.items(), strict=True):
            runs = having(together, "events.2.share", outflow)
            won = [run[f"founder_{winner}"][-1] == run["population"][-1] > 0 for run in runs]
            yield on_most(won, 1, f"together at outflow {outflow}, only the {winner} is left")
            for strain, colour in STRAINS.items():
                for run in runs:
                    cells, label = run[f"founder_{strain}"], strain if run is runs[0] else None
                    panel.semilogy(run["tick"], cells, color=colour, linewidth=0.7, label=label)
            panel.set(
                title=f"Outflow {outflow}: {winner} predicted", xlabel="ticks", ylabel="cells"
            )
