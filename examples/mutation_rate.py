"""python3 examples/mutation_rate.py SWEEP.csv FIGURE.png

Plots the time to cross the MEGA-plate against the mutation rate, and fits a power law.
"""

import csv
import sys

import numpy as np
from matplotlib.figure import Figure

table, picture = sys.argv[1:]
with open(table, newline="") as file:
    runs = list(csv.DictReader(file))
if not all(run["stopped"] == "the top band is reached" for run in runs):
    sys.exit("Some runs never crossed, which would bias the fit. Give the plan more ticks.")

rates = sorted({float(run["mutation.resistance"]) for run in runs})
ticks = np.array([int(run["tick"]) for run in runs]).reshape(len(rates), -1)
medians = np.median(ticks, axis=1)

# Every rate has the same seeds, so the bootstrap fits a slope per seed and resamples those.
slopes = np.polyfit(np.log(rates), np.log(ticks), 1)[0]
means = np.random.default_rng(0).choice(slopes, (10_000, len(slopes))).mean(axis=1)
low, high = np.quantile(means, [0.025, 0.975])
for rate, median, each in zip(rates, medians, ticks, strict=True):
    print(f"rate {rate:.1e}: median {median:,.0f} ticks, from {each.min():,} to {each.max():,}")
print(f"time goes as rate^{slopes.mean():.2f} (95% interval {low:.2f} to {high:.2f})")

figure = Figure(figsize=(5.2, 3.4), layout="constrained")
panel = figure.add_subplot(xscale="log", xlabel="mutations in a million births")
millionths = 1e6 * np.array(rates)
spread = np.geomspace(0.93, 1.07, ticks.shape[1])
panel.scatter(np.outer(millionths, spread), ticks, s=12, color="#56b4e9", label="one run")
panel.plot(millionths, medians, "o-", color="black", label="median")
panel.set_xticks(millionths, [f"{rate:g}" for rate in millionths])
panel.minorticks_off()
panel.set(ylabel="ticks to cross the plate", ylim=0)
panel.spines[["top", "right"]].set_visible(False)
panel.legend(frameon=False)
figure.savefig(picture, dpi=100)
