"""Plot the paper's Table 5 beside ours, from the report of `spacy-wsd paper`.

python benchmarks/plot_frequencies.py docs/research/frequencies.png metrics/paper.json
"""

import json
from pathlib import Path

import typer
from matplotlib.figure import Figure

BANDS = ("1-2", "3-5", "6-10", "over 10")
PUBLISHED = {
    "word_specific": (24.1, 41.8, 57.1, 80.5),
    "gloss": (36.9, 49.6, 64.3, 80.6),
    "gloss_example": (38.7, 59.3, 68.6, 82.2),
}


def main(output: Path, report: Path) -> None:
    metrics = json.loads(report.read_bytes())
    figure = Figure(figsize=(6, 3.6), layout="constrained")
    axes = figure.subplots()
    for variant, published in PUBLISHED.items():
        measured = [metrics[variant][f"seen {band}"] for band in BANDS]
        (line,) = axes.plot(BANDS, measured, marker="o", markersize=4, label=variant)
        axes.plot(BANDS, published, ":", color=line.get_color())
    axes.set(xlabel="Training instances of the sense", ylabel="F1")
    axes.grid(alpha=0.3)
    axes.legend(title="Dotted: the paper's")
    figure.savefig(output, dpi=110)


if __name__ == "__main__":
    typer.run(main)
