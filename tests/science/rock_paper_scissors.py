"""Three strains coexist if they interact locally, but not if stirred (Kerr and others 2002)."""

from collections.abc import Iterator

from .runner import BLUE, GREEN, ORANGE, Finding, Run, Runner, on_most_seeds, runs_with

STRAINS = {"producer": BLUE, "resistant": ORANGE, "sensitive": GREEN}


def survivors(run: Run) -> list[str]:
    return [strain for strain in STRAINS if run[f"founder_{strain}"][-1] > 0]


def check(runner: Runner) -> Iterator[Finding]:
    runs = runner.sweep("rock-paper-scissors", quick=["seeds=2", "ticks=3000"])
    local = runs_with(runs, "events", "[]")
    stirred = runs[len(local) :]
    yield on_most_seeds([len(survivors(run)) == 3 for run in local], 0.9, "locally, all three last")
    yield on_most_seeds(
        [survivors(run) == ["resistant"] for run in stirred],
        0.9,
        "stirred, only the resistant strain lasts",
    )
    with runner.plot("rock-paper-scissors", 2) as panels:
        for panel, group, title in zip(panels, [local, stirred], ["Local", "Stirred"], strict=True):
            for strain, colour in STRAINS.items():
                for run in group:
                    label = strain if run is group[0] and title == "Stirred" else None
                    cells = run[f"founder_{strain}"]
                    panel.plot(run["tick"], cells, color=colour, linewidth=0.7, label=label)
            panel.set(title=title, xlabel="ticks", ylabel="cells", ylim=0)
