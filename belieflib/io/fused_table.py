"""What `fuse_table` returns."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from belieflib.core.frame import Frame
from belieflib.core.mass import Mass, storage_of
from belieflib.io.cells import Floats, Indices
from belieflib.kernels import limits
from belieflib.kernels.numbers.kinds import is_float
from belieflib.kernels.storage import pack


class FusedTable:
    """The fused mass and the conflict of each group of a table, in the table's order.

    >>> from io import StringIO
    >>> from belieflib import fuse_table
    >>> fused = fuse_table(StringIO("source,a,b,Ω\\nx,0.5,0,0.5\\ny,0,1,0"))
    >>> fused.conflict.tolist(), fused.mass.at[0]
    ([0.5], Mass({'b': 1.0}, ['a', 'b']))

    Attributes:
        groups: The groups' names. Without `by`, the whole table is one group, named None.
        conflict: The conflict K among each group's sources, as an array.
        frame: The labels.
    """

    def __init__(
        self,
        groups: Sequence[str | None],
        parts: Sequence[tuple[Indices, Mass]],
        conflict: Floats,
        frame: Frame,
    ) -> None:
        self.groups, self.conflict, self.frame = list(groups), conflict, frame
        # A group that was fused alone stays a single mass here, which is quicker to work with.
        self.parts = list(parts)

    @cached_property
    def batches(self) -> list[tuple[Indices, Mass]]:
        """Pairs of positions in `groups` and the batch of those groups' fused masses.

        Together they hold each group once, and need less memory than `mass` if groups have
        different focal sets.
        """
        return [(where, m if m.shape else Mass.stack([m])) for where, m in self.parts]

    @cached_property
    def mass(self) -> Mass:
        """The fused masses as one batch, of shape ``(len(groups),)``."""
        packed = [pack(storage_of(mass), self.frame.size) for _, mass in self.parts]
        masks = dict.fromkeys(mask for part in packed for mask in part.sets.masks)
        advice = "use .batches, in which groups keep their own sets"
        limits.check_size(len(masks) * len(self.groups), limits.MAX_NUMBERS, "numbers", advice)
        if not all(isinstance(p.values, np.ndarray) and is_float(p.values) for p in packed):
            # An array of floats would lose exact numbers and very small ones.
            order = np.argsort(np.concatenate([where for where, _ in self.parts]))
            return Mass.stack(m for _, batch in self.batches for m in batch.unstack()).at[order]
        columns = {mask: column for column, mask in enumerate(masks)}
        values = np.zeros((len(self.groups), len(columns)))
        for (where, _), part in zip(self.parts, packed, strict=True):
            values[where[:, None], [columns[mask] for mask in part.sets.masks]] = part.values.T
        return Mass.from_arrays([*map(self.frame.from_mask, masks)], values, self.frame)

    def __repr__(self) -> str:
        count = len(self.groups)
        return f"<FusedTable of {count:,} group{'s' * (count != 1)} on {self.frame!r}>"
