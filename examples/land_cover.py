"""Fusing three land-cover maps, each trusted as far as its confusion matrix allows.

Run ``python -m examples.land_cover [--out DIR]``.
"""

from pathlib import Path
from typing import NamedTuple

import click
import numpy as np

from belieflib import Frame, Mass, betp, combine
from examples.output import command, out_option, save

NAMES = {1: "Water", 2: "Forest", 3: "Grass", 4: "Crops", 5: "Built"}
CLASSES = Frame(list(NAMES))
NO_DATA, UNDECIDED = 0, -1
ROWS, COLUMNS, SURVEYED = 120, 160, 1500
LEAST_PROBABILITY = 0.7


class Product(NamedTuple):
    """A map, and its counts on the surveyed pixels: true classes in rows, its own in columns."""

    labels: np.ndarray
    confusion: np.ndarray


def fused(products: list[Product]) -> Mass:
    """A mass for each pixel. Where a map has no data it is vacuous, and the others decide."""
    return combine(
        Mass.from_confusion(confusion, labels, CLASSES, nodata=NO_DATA)
        for labels, confusion in products
    )


def decided(mass: Mass) -> np.ndarray:
    """The likeliest class of each pixel, or UNDECIDED where none is likely enough."""
    return betp(mass).best_label(undecided=UNDECIDED, reject=LEAST_PROBABILITY)


def majority(products: list[Product]) -> np.ndarray:
    """The class with most votes, or UNDECIDED where classes tie."""
    maps = np.stack([product.labels for product in products])
    votes = Mass.from_votes(maps, 0.5, CLASSES, nodata=NO_DATA)
    return betp(combine(votes, axis=0)).best_label(undecided=UNDECIDED)


def landscape(rng: np.random.Generator) -> np.ndarray:
    """The true classes: patches around random centres, crossed by a river."""
    y, x = np.mgrid[:ROWS, :COLUMNS]
    centres = rng.random((2, 60)) * [[ROWS], [COLUMNS]]
    nearest = np.hypot(y[..., None] - centres[0], x[..., None] - centres[1]).argmin(-1)
    is_river = abs(y - 60 - 25 * np.sin(x / 22)) < 6
    return np.where(is_river, 1, 2 + nearest % 4)


def observed(truth: np.ndarray, rng: np.random.Generator) -> dict[str, Product]:
    """Three maps. Each has a gap, takes two classes for others, and has 5% of random labels."""
    y, x = np.mgrid[:ROWS, :COLUMNS]
    flaws = {
        "Optical": ({3: 4, 5: 4}, np.hypot(y - 35, (x - 120) / 1.4) < 24),  # a cloud
        "Radar": ({3: 4, 2: 5}, x > 135 + y / 8),  # the edge of the swath
        "Old survey": ({4: 2, 1: 3}, y % 30 < 4),  # missing strips
    }
    is_surveyed = rng.permutation(truth.size).reshape(truth.shape) < SURVEYED
    products = {}
    for name, (mistakes, is_gap) in flaws.items():
        labels = truth.copy()
        for true, mistaken in mistakes.items():
            labels[(truth == true) & (rng.random(truth.shape) < 0.55)] = mistaken
        noise = rng.choice(list(CLASSES), truth.shape)
        labels = np.where(is_gap, NO_DATA, np.where(rng.random(truth.shape) < 0.05, noise, labels))
        confusion, is_known = np.zeros((len(CLASSES),) * 2, int), is_surveyed & ~is_gap
        np.add.at(confusion, (truth[is_known] - 1, labels[is_known] - 1), 1)
        products[name] = Product(labels, confusion)
    return products


def figure_of(maps: dict[str, np.ndarray]):
    """Each map in a panel, with one legend."""
    from matplotlib.colors import ListedColormap
    from matplotlib.figure import Figure
    from matplotlib.patches import Patch

    names = ["Undecided", "No data", *NAMES.values()]
    colours = ["black", "white", "#3b78c2", "#1d6b3c", "#a5d178", "#f0c653", "#c2504b"]
    figure = Figure(figsize=(10, 5.8), layout="constrained")
    for axes, (title, labels) in zip(figure.subplots(2, 3).flat, maps.items(), strict=True):
        axes.imshow(labels, ListedColormap(colours), vmin=-1.5, vmax=5.5, interpolation="nearest")
        axes.set(title=title, xticks=[], yticks=[])
    patches = [Patch(facecolor=colour, edgecolor="black") for colour in colours]
    figure.legend(patches, names, loc="outside lower center", ncols=len(names))
    return figure


@command
@out_option
def main(out: Path | None) -> None:
    """Fuse three generated maps, score each against the truth, and draw them."""
    rng = np.random.default_rng(0)
    truth = landscape(rng)
    products = observed(truth, rng)
    maps = {name: product.labels for name, product in products.items()}
    maps["Majority vote"] = majority(list(products.values()))
    maps["Dempster's rule"] = decided(fused(list(products.values())))
    for name, labels in maps.items():
        right, blank = np.mean(labels == truth), np.mean(np.isin(labels, (NO_DATA, UNDECIDED)))
        click.echo(f"{name}: {right:.1%} right, {1 - right - blank:.1%} wrong, {blank:.1%} blank")
    save(lambda: figure_of(maps | {"The truth": truth}), out, "land_cover.png")


if __name__ == "__main__":
    main()
