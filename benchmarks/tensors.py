"""Time the fusion of Dirichlet views, forward and backward, beside the usual PyTorch code."""

import timeit
from functools import partial, reduce

import click
import torch

from belieflib import Frame, Mass, betp, dempster

# Views, rows, classes, and how many times quicker than the usual code belieflib should be.
ROWS = [(2, 256, 10, 1), (6, 256, 10, 2), (3, 16_384, 10, 2), (3, 256, 100, 3), (3, 256, 1000, 100)]


def ours(views, frame):
    return betp(dempster(*(Mass.from_dirichlet(alpha, frame) for alpha in views))).to_array()


def opinion(alpha):
    strength = alpha.sum(1, keepdim=True)
    return (alpha - 1) / strength, alpha.shape[1] / strength


def usual(views):
    """The pairwise rule of multi-view classifiers: α to α, with conflict from an outer product."""

    def combine(first, second):
        (b, u), (c, v) = opinion(first), opinion(second)
        outer = torch.bmm(b[:, :, None], c[:, None, :])
        conflict = outer.sum((1, 2)) - outer.diagonal(dim1=1, dim2=2).sum(1)
        kept = (1 - conflict)[:, None]
        belief, ignorance = (b * c + b * v + c * u) / kept, u * v / kept
        return belief * (first.shape[1] / ignorance) + 1

    alpha = reduce(combine, views)
    return alpha / alpha.sum(1, keepdim=True)


def floor(views):
    """A closed form for this one job: commonalities multiply."""
    classes = views[0].shape[1]
    evidence = reduce(torch.mul, (1 + (alpha - 1) / classes for alpha in views)) - 1
    alpha = evidence * classes + 1
    return alpha / alpha.sum(1, keepdim=True)


def step(fuse, views, weights):
    return torch.autograd.grad((fuse(views) * weights).sum(), views)


@click.command()
@click.option("--scale", default=1.0, show_default=True, help="Multiplies the number of rows.")
@click.option("--seconds", default=2.0, show_default=True, help="Spent on each row.")
def main(scale: float, seconds: float) -> None:
    """Print the best times on one thread in float32, for gradients that agree."""
    torch.set_num_threads(1)
    torch.manual_seed(0)
    click.echo("| Views × rows × classes | belieflib | Usual code | Closed form | Ratio | Target |")
    click.echo("|---" * 6 + "|")
    for count, rows, classes, target in ROWS:
        shape = round(rows * scale), classes
        views = [(1 + 5 * torch.rand(shape)).requires_grad_() for _ in range(count)]
        ways = partial(ours, frame=Frame(range(classes))), usual, floor
        calls = [
            partial(step, fuse, views, weights) for weights in [torch.rand(shape)] for fuse in ways
        ]
        for call in calls[1:]:
            torch.testing.assert_close(calls[0](), call(), rtol=1e-2, atol=1e-6)
        best, end = [float("inf")] * 3, timeit.default_timer() + seconds
        while timeit.default_timer() < end:
            best = [
                min(x, *timeit.repeat(f, number=1, repeat=3))
                for x, f in zip(best, calls, strict=True)
            ]
        times, ratio = " | ".join(f"{1000 * x:,.2f} ms" for x in best), best[1] / best[0]
        size = f"{count} × {shape[0]:,} × {classes:,}"
        verdict = "met" if ratio >= target else "missed"
        click.echo(f"| {size} | {times} | {ratio:.2f}× | {target}× {verdict} |")


if __name__ == "__main__":
    main()
