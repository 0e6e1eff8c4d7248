"""python3 examples/replicates.py SWEEP.csv COLUMN FIGURE.png

Draws a column against time: a line for each run, and a colour for each combination of values.
"""

import csv
import sys
from itertools import groupby

from matplotlib.figure import Figure

if len(sys.argv) != 4:
    sys.exit(__doc__)
table, column, picture = sys.argv[1:]
with open(table, newline="", encoding="utf-8-sig") as file:
    rows = list(csv.DictReader(file))
columns = list(rows[0])
if column not in columns:
    sys.exit(f'{table} has no "{column}". It has {", ".join(columns)}.')
varied = columns[1 : columns.index("seed")]

figure = Figure(figsize=(6.4, 3.6), layout="constrained")
panel = figure.add_subplot(xlabel="tick", ylabel=column)
labels: list[str] = []
for _, group in groupby(rows, lambda row: row["run"]):
    run = [row for row in group if row[column]]
    label = ", ".join(run[0][key] for key in varied) if run else ""
    is_new = label not in labels
    labels += [label] * is_new
    panel.plot(
        [int(row["tick"]) for row in run],
        [float(row[column]) for row in run],
        "-" if len(run) > 1 else "o",
        color=f"C{labels.index(label)}",
        alpha=0.7,
        linewidth=1,
        label=label if is_new else None,
    )
panel.spines[["top", "right"]].set_visible(False)
if varied:
    figure.legend(title=", ".join(varied), loc="outside upper right", ncols=6, frameon=False)
figure.savefig(picture, dpi=100)
