"""The results as Markdown."""

from typing import Any

Row = dict[str, Any]


def ms(seconds: float) -> str:
    return f"{seconds * 1e3:,.0f}" if seconds >= 0.1 else f"{seconds * 1e3:#.3g}".rstrip(".")


def share(value: float, against: str) -> str:
    if against == "pairs/s":
        return f"{value / 1e12:.2f} × 10¹²"
    return f"{value:.0%}" if value < 1.5 else f"{value:.1f}×"


def table(heads: list[str], rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [heads, ["---"] * len(heads), *rows])


def on_device(row: Row) -> list[str]:
    ours, browser, against = row["gpu"], row["browser"], row["against"]
    missed = ", missed" if ours["share"] < row["goal"] else ""
    return [
        row["name"],
        ours["size"],
        ms(ours["run"]),
        against,
        f"**{share(ours['share'], against)}**",
        share(row["goal"], against) + missed,
        f"{share(browser['share'], against)} at {browser['size']}",
    ]


def whole_call(row: Row) -> list[str]:
    ours = row["gpu"]
    cpu = ["", "", ""]
    if "cpu" in ours:
        peer = f"{ms(ours['cpu_peer'])} ({row['cpu_against']})"
        cpu = [ms(ours["cpu"]), peer, share(ours["cpu_peer"] / ours["cpu"], "")]
    return [row["name"], ms(ours["first_plan"]), ms(ours["plan"]), ms(ours["call"]), *cpu]


def tables(results: Row) -> str:
    machine = (
        f"{results['adapter']}, driver {results['driver']}, {results['threads']} CPU threads, "
        f"PyTorch {results['torch']}. A copy moves {results['copy'] / 1e12:.2f} TB/s."
    )
    device = ["Kernel", "Size", "ms", "Against", "Speed", "Goal", "As in a browser"]
    calls = ["Kernel", "First plan", "Next plan", "GPU call", "CPU call", "CPU peer", "Speed"]
    rows = results["workloads"]
    parts = [table(device, [*map(on_device, rows)]), table(calls, [*map(whole_call, rows)])]
    return "\n\n".join([machine, *parts])
