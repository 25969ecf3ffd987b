"""pybelief: a dict from mask to mass. It does not check that the masses sum to 1."""

from functools import reduce

from pybelief import MassFunction

from benchmarks.harness import Job
from benchmarks.inputs import in_frame_order, labels, to_mask


def _masses(*sources):
    frame = labels(sources[0].n)
    return [MassFunction(frame, source.by_mask) for source in sources]


class Pybelief:
    def build(self, source):
        return Job(
            lambda masses, frame: MassFunction(frame, named_focal_elements=masses),
            lambda: (source.by_labels, tuple(labels(source.n))),
            MassFunction.focal_elements,
        )

    def bel_and_pl(self, source, subset):
        return Job(lambda m: (m.belief(subset), m.plausibility(subset)), lambda: _masses(source))

    def bel_and_pl_of_prepared(self, source, subset):
        return self.bel_and_pl(source, to_mask(subset))

    def betp(self, source):
        return Job(MassFunction.pignistic, lambda: _masses(source), in_frame_order)

    def dempster(self, *sources):
        return Job(
            MassFunction.combine_dempster, lambda: _masses(*sources), MassFunction.focal_elements
        )

    def dempster_of_many(self, *sources):
        return Job(
            lambda *masses: reduce(MassFunction.combine_dempster, masses),
            lambda: _masses(*sources),
            MassFunction.focal_elements,
        )


class GivenMasks(Pybelief):
    def bel_and_pl(self, source, subset):
        return super().bel_and_pl(source, to_mask(subset))
