"""Plot precision against coverage from the reports of `spacy-wsd evaluate`.

python benchmarks/plot_thresholds.py docs/models/thresholds.png metrics/{small,large}.json
"""

import json
from pathlib import Path

import typer
from matplotlib.figure import Figure

LABELLED = ("0.0", "0.5", "0.7", "0.9")


def main(output: Path, reports: list[Path]) -> None:
    figure = Figure(figsize=(6, 3.6), layout="constrained")
    axes = figure.subplots()
    for path in reports:
        rows = json.loads(path.read_bytes())["ALL"]["thresholds"]
        points = {name: (row["coverage"], row["precision"]) for name, row in rows.items()}
        axes.plot(*zip(*points.values(), strict=True), marker="o", markersize=4, label=path.stem)
        for name in LABELLED:
            axes.annotate(name, points[name], (4, 4), textcoords="offset points", fontsize=8)
    axes.set(xlabel="Instances tagged, %", ylabel="Of those, right, %")
    axes.grid(alpha=0.3)
    axes.legend()
    figure.savefig(output, dpi=110)


if __name__ == "__main__":
    typer.run(main)
