"""The results as Markdown."""

from typing import Any

Row = dict[str, Any]


def ms(seconds: float) -> str:
    return f"{seconds * 1e3:,.0f}" if seconds >= 0.1 else f"{seconds * 1e3:#.3g}".rstrip(".")


def format_speed(value: float, against: str) -> str:
    if against == "pairs/s":
        return f"{value / 1e12:.2f} × 10¹²"
    return f"{value:.0%}" if value < 1.5 else f"{value:.1f}×"


def table(headings: list[str], rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [headings, ["---"] * len(headings), *rows])


def device_row(row: Row) -> list[str]:
    ours, browser, against = row["gpu"], row["browser"], row["against"]
    missed = ", missed" if ours["share"] < row["goal"] else ""
    return [
        row["name"],
        ours["size"],
        ms(ours["run"]),
        against,
        f"**{format_speed(ours['share'], against)}**",
        format_speed(row["goal"], against) + missed,
        f"{format_speed(browser['share'], against)} at {browser['size']}",
    ]


def call_row(row: Row) -> list[str]:
    ours = row["gpu"]
    cpu = ["", "", ""]
    if "cpu" in ours:
        peer = f"{ms(ours['cpu_peer'])} ({row['cpu_against']})"
        cpu = [ms(ours["cpu"]), peer, format_speed(ours["cpu_peer"] / ours["cpu"], "")]
    return [row["name"], ms(ours["first_plan"]), ms(ours["plan"]), ms(ours["call"]), *cpu]


def transfer_table(times: Row) -> str:
    size, ways = times["bytes"], [times[way] for way in ("gpu", "pageable", "pinned")]
    rows = [
        [f"{size >> 20} MiB {name}, in GB/s", *(f"{size / way[key] / 1e9:.1f}" for way in ways), ""]
        for name, key in (("up", "upload"), ("down", "download"))
    ]
    rows.append(["Their FFTs of 1,024, in ms", *(ms(way["call"]) for way in [*ways, times["cpu"]])])
    return table(["Between slices", "GPU", "PyTorch", "PyTorch, pinned", "CPU"], rows)


def tables(results: Row) -> str:
    machine = (
        f"{results['adapter']}, driver {results['driver']}, {results['threads']} CPU threads, "
        f"PyTorch {results['torch']}. A copy moves {results['copy'] / 1e12:.2f} TB/s."
    )
    device = ["Kernel", "Size", "ms", "Against", "Speed", "Goal", "As in a browser"]
    calls = ["Kernel", "First plan", "Next plan", "GPU call", "CPU call", "CPU peer", "Speed"]
    rows = results["workloads"]
    parts = [table(device, [*map(device_row, rows)]), table(calls, [*map(call_row, rows)])]
    if results["transfers"]:
        parts.append(transfer_table(results["transfers"]))
    return "\n\n".join([machine, *parts])
