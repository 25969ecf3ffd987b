"""Random masses, for tests and experiments."""

from __future__ import annotations

import math
from typing import Any, Literal, get_args

import numpy as np

from belieflib.core.checks import count_of
from belieflib.core.errors import UsageError
from belieflib.core.frame import FrameLike, as_frame
from belieflib.core.mass import Mass, make_mass
from belieflib.kernels import limits
from belieflib.kernels.sampling import generator_from
from belieflib.kernels.sets.bits import mask_from
from belieflib.kernels.sets.lists import Sets
from belieflib.kernels.storage import compact, pack_batch

MassKind = Literal["normal", "nondogmatic", "subnormal", "bayesian", "consonant", "simple"]


def random_mass(
    frame: FrameLike,
    focal_sets: int | None = None,
    *,
    kind: MassKind = "normal",
    shape: int | tuple[int, ...] = (),
    rng: Any = None,
) -> Mass:
    """Return a random mass, with uniformly drawn focal sets and values uniform on the simplex.

    Args:
        frame: The frame, or its labels.
        focal_sets: How many; by default one for each label, as far as the kind allows.
        kind: "nondogmatic" has Ω among its sets, and "subnormal" has ∅.
        shape: The shape of a batch, whose elements share their focal sets.
        rng: A seed or a NumPy generator.

    >>> len(random_mass(range(100), 5, kind="consonant", rng=0).focal_sets)
    5
    """
    frame, generator = as_frame(frame), generator_from(rng)
    n, whole = frame.size, frame.full_mask
    if kind not in get_args(MassKind):
        raise UsageError(f"kind must be one of {', '.join(get_args(MassKind))}, not {kind!r}")
    most = {"subnormal": whole + 1, "bayesian": n, "consonant": n, "simple": min(n, 2)}.get(
        kind, whole
    )
    count = min(n, most) if focal_sets is None else count_of(focal_sets, "focal_sets")
    if count > most:
        raise UsageError(f"a {kind} mass on {n} labels has at most {most} focal sets, not {count}")
    sides = [count_of(side, "shape", 0) for side in (shape if np.iterable(shape) else [shape])]
    limits.check_size(count * max(math.prod(sides), 16 + n // 64), limits.MAX_NUMBERS, "numbers")

    if kind == "bayesian":
        masks = [1 << label for label in generator.choice(n, count, replace=False).tolist()]
    elif kind == "consonant":
        order = generator.permutation(n).tolist()
        masks = [
            mask_from(order[: end + 1], n) for end in generator.choice(n, count, replace=False)
        ]
    else:
        fixed = {"nondogmatic": [whole], "simple": [whole], "subnormal": [0]}.get(kind, [])
        masks = fixed + _draw_distinct(count - len(fixed), whole - (whole in fixed), generator)
    values = generator.standard_exponential((count, *sides))
    values /= values.sum(0)
    return make_mass(compact(pack_batch(Sets.of(masks, n), values)), frame)


def _draw_distinct(count: int, top: int, generator: np.random.Generator) -> list[int]:
    """Draw different integers from 1 to `top`, which may be of any width."""
    if top < 2**63:
        return list((generator.choice(top, count, replace=False) + 1).tolist())
    masks: dict[int, None] = {}
    bits = top.bit_length()
    width, stride = -(-bits // 8), 4 * -(-bits // 32)
    while missing := count - len(masks):
        data = generator.bytes(stride * min(missing, max(1, limits.SLAB_NUMBERS // stride)))
        drawn = (
            int.from_bytes(data[i : i + width]) >> -bits % 8 for i in range(0, len(data), stride)
        )
        masks.update((mask, None) for mask in drawn if 0 < mask <= top)
    return list(masks)
