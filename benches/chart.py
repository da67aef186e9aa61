"""Draws the benchmark's `lengths` table, read from standard input, as speed against length."""

import sys

from matplotlib import rcParams
from matplotlib.figure import Figure
from matplotlib.ticker import ScalarFormatter

OURS = {"batch": "grain-128aead, in a batch", "grain-128aead": "grain-128aead, one by one"}


def main(path: str) -> None:
    table = [line.strip("| \n").split(" | ") for line in sys.stdin if line.startswith("| ")]
    (_, *subjects), *rows = table
    lengths = [int(row[0]) for row in rows]

    rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "grain"})
    figure = Figure(figsize=(8, 4.5), layout="tight")
    axes = figure.subplots()
    for column, subject in enumerate(subjects, 1):
        speeds = [1000 * int(row[0]) / float(row[column].split()[0]) for row in rows]
        style = "o-" if subject in OURS else ":" if "chacha" in subject else ".--"
        axes.loglog(lengths, speeds, style, label=OURS.get(subject, subject))
    axes.set(xlabel="message length, bytes", ylabel="sealing, MB/s on one core")
    axes.yaxis.set_major_formatter(ScalarFormatter())
    axes.grid(alpha=0.3)
    axes.legend()
    figure.savefig(path, metadata={"Date": None})


if __name__ == "__main__":
    main(sys.argv[1])
