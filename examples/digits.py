"""Three classifiers, each on one band of a handwritten digit, fused beside soft voting.

Run ``python -m examples.digits [--out DIR]``.
"""

from pathlib import Path

import click
import numpy as np
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_digits
from sklearn.ensemble import StackingClassifier, VotingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier
from threadpoolctl import threadpool_limits

from belieflib.sklearn import EvidentialFusionClassifier, EvidentialKNN
from examples.output import command, out_option, save

TOP, MIDDLE, BOTTOM = slice(0, 24), slice(24, 40), slice(40, 64)


def models() -> dict:
    """The ways to fuse, and for scale two classifiers that see the whole image."""
    members = [
        (name, make_pipeline(make_column_transformer(("passthrough", band)), classifier))
        for name, band, classifier in [
            ("top", TOP, LogisticRegression(max_iter=500)),
            ("middle", MIDDLE, DecisionTreeClassifier(random_state=0)),
            ("bottom", BOTTOM, KNeighborsClassifier()),
        ]
    ]
    return {
        "Soft voting": VotingClassifier(members, voting="soft"),
        "Stacking": StackingClassifier(members),
        "Dempster, reliability 0.95": EvidentialFusionClassifier(members, reliability=0.95),
        "Dempster, learned reliability": EvidentialFusionClassifier(members),
        "k-NN, whole image": KNeighborsClassifier(),
        "Evidential k-NN, whole image": EvidentialKNN(),
    }


def datasets() -> tuple[dict, np.ndarray]:
    """The images as they are and with the middle band taken from other images, and the digits."""
    images, digits = load_digits(return_X_y=True)
    clean = images / 16
    corrupted = clean.copy()
    corrupted[:, MIDDLE] = np.random.default_rng(0).permutation(clean[:, MIDDLE])
    return {"Clean": clean, "Corrupted": corrupted}, digits


def accuracies(folds: int) -> dict[str, dict[str, np.ndarray]]:
    """For each model and each data set, the accuracy on each fold."""
    data, digits = datasets()
    cv = StratifiedKFold(folds, shuffle=True, random_state=0)
    return {
        name: {case: cross_val_score(model, images, digits, cv=cv) for case, images in data.items()}
        for name, model in models().items()
    }


def figure_of(results: dict):
    """Each fold as a dot, and their mean as a bar."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(9, 3.2), layout="constrained")
    panels = figure.subplots(1, 2, sharex=True, sharey=True)
    titles = {"Clean": "Clean", "Corrupted": "Middle band corrupted"}
    for axes, (case, title) in zip(panels, titles.items(), strict=True):
        for name, scores in results.items():
            percent = 100 * scores[case]
            (dots,) = axes.plot(percent, [name] * len(percent), "o", color="C0", alpha=0.4)
            (bar,) = axes.plot(percent.mean(), name, "|", color="black", markersize=18)
        axes.set(title=title, xlabel="Accuracy (%)", ylim=(len(results) - 0.5, -0.5))
        axes.grid(axis="x", alpha=0.3)
    panels[0].legend([dots, bar], ["One fold", "Mean"], loc="lower left")
    return figure


@command
@out_option
@click.option("--folds", type=click.IntRange(2, 100), default=5)
def main(out: Path | None, folds: int) -> None:
    """Print cross-validated accuracies, with their deviation over folds, and draw them."""
    with threadpool_limits(1):  # threads break ties among neighbours differently, and gain nothing
        results = accuracies(folds)
    click.echo(f"{'Accuracy (%)':30}{'Clean':>12}{'Corrupted':>12}")
    for name, scores in results.items():
        cells = (f"{100 * s.mean():.1f} ± {100 * s.std(ddof=1):.1f}" for s in scores.values())
        click.echo(f"{name:30}" + "".join(f"{cell:>12}" for cell in cells))
    save(lambda: figure_of(results), out, "digits.png")


if __name__ == "__main__":
    main()
