"""The strain that depletes a shared nutrient to the lower level wins (Tilman 1982)."""

from collections.abc import Iterator

import numpy as np

from .runner import BLUE, ORANGE, Finding, Run, Runner, on_most_seeds, runs_with

STRAINS = {"gleaner": BLUE, "glutton": ORANGE}
OUTFLOWS = [0.02, 0.07]


def nutrient_level(runs: list[Run]) -> float:
    """The mean nutrient per position, over the second half of the runs."""
    levels = [run["stored_nutrient"] / run["open_ground"] for run in runs]
    return float(np.mean([series[len(series) // 2 :] for series in levels]))


def check(runner: Runner) -> Iterator[Finding]:
    quick = ["seeds=2", "size=96x96"]
    alone = runner.sweep("alone", quick=quick)
    winners = {}
    for outflow in OUTFLOWS:
        runs = runs_with(alone, "events.2.share", outflow)
        levels = {
            strain: nutrient_level(runs_with(runs, "founders.1.organism", strain))
            for strain in STRAINS
        }
        winners[outflow] = min(levels, key=lambda strain: levels[strain])
        measured = " and ".join(f"the {strain} at {levels[strain]:.0f}" for strain in STRAINS)
        lasted = all(run["population"][-1] > 0 for run in runs)
        yield Finding(lasted, f"alone at outflow {outflow}, {measured} hold the nutrient")
    yield Finding(len(set(winners.values())) == 2, "the predicted winner changes with the outflow")

    together = runner.sweep("together", quick=quick)
    with runner.plot("exclusion", 2) as panels:
        for panel, (outflow, winner) in zip(panels, winners.items(), strict=True):
            runs = runs_with(together, "events.2.share", outflow)
            won = [run[f"founder_{winner}"][-1] == run["population"][-1] > 0 for run in runs]
            yield on_most_seeds(won, 1, f"together at outflow {outflow}, only the {winner} is left")
            for strain, colour in STRAINS.items():
                for run in runs:
                    cells, label = run[f"founder_{strain}"], strain if run is runs[0] else None
                    panel.semilogy(run["tick"], cells, color=colour, linewidth=0.7, label=label)
            panel.set(
                title=f"Outflow {outflow}: {winner} predicted", xlabel="ticks", ylabel="cells"
            )
