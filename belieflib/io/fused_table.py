"""What `fuse_table` returns."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from belieflib.core.frame import Frame
from belieflib.core.mass import Mass
from belieflib.io.cells import Floats, Indices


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

        Together they hold each group once, without the copy that `mass` makes.
        """
        return [(where, m if m.shape else Mass.stack([m])) for where, m in self.parts]

    @cached_property
    def mass(self) -> Mass:
        """The fused masses as one batch, of shape ``(len(groups),)``."""
        places, batches = zip(*self.batches, strict=True)
        positions = np.concatenate(places)
        joined = Mass.concatenate(batches)
        return joined if (np.diff(positions) > 0).all() else joined.at[np.argsort(positions)]

    def __repr__(self) -> str:
        count = len(self.groups)
        return f"<FusedTable of {count:,} group{'s' * (count != 1)} on {self.frame!r}>"
