"""Whether a fusion is cheap enough to try or to repeat, judged from the focal sets alone."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import accumulate, repeat
from operator import and_, or_

from belieflib.core.mass import Mass, storage_of
from belieflib.decision.fusion import Fusion
from belieflib.kernels import limits
from belieflib.kernels.numbers.kinds import Kind
from belieflib.kernels.storage import kind_in, masks_of, set_count

MOST_SETS = 2**12
MOST_TUPLES = 2**16  # of floats; exact numbers get a 32nd of this
MOST_COMPARED = 2**11  # sources, for a rule that holds a distance for each pair


def is_quick(rule: str, sources: Sequence[Mass], sequential: bool) -> bool:
    """Whether the rule lists few tuples and makes few focal sets. The sources share one order."""
    if rule == "deng" and not sequential and len(sources) > MOST_COMPARED:
        return False
    n, whole = sources[0].frame.size, sources[0].frame.full_mask
    families = [frozenset(masks_of(storage_of(source))) for source in sources]
    given = frozenset().union(*families)
    is_exact = max(kind_in(storage_of(source)) for source in sources) in (
        Kind.FRACTION,
        Kind.SYMBOLIC,
    )
    if (rule == "pcr5" or (rule == "pcr6" and is_exact)) and len(sources) > 2:
        if sequential:  # each step multiplies the digits of exact numbers
            return (not is_exact or len(sources) <= 4) and is_quick("murphy", sources, False)
        tuples = 32 if is_exact else 1
        return all((tuples := tuples * len(family)) <= MOST_TUPLES for family in families)

    if rule == "dubois_prade":  # it carries each intersection with its union
        families = [frozenset(m | (m ^ whole) << n for m in family) for family in families]
    elif rule in ("murphy", "deng", "cautious", "bold"):  # any set may meet any other
        families = [given] * (len(sources) if rule in ("murphy", "deng") else len(given))
    most = max(MOST_SETS, 2 * len(given))
    if rule == "average" or (3 if rule == "dubois_prade" else 2) ** n <= most:
        return True
    return _stays_within(most, families, or_ if rule in ("disjunctive", "bold") else and_)


def check_leaving_out(fusion: Fusion, fused: Mass | None) -> None:
    """Refuse a fusion that is too large to repeat without each of its sources in turn."""
    counts = [set_count(storage_of(source)) for source in fusion.sources]
    if fusion._pool() is None:
        remedy = f"{fusion.rule.name} starts afresh without each source, so explain fewer"
        limits.check_size(len(counts) ** 2, limits.MAX_PAIRS // 10, "pairs of sources", remedy)
    elif fused is not None:
        # The fusion of the first few sources is kept for every length, and so is that of the last.
        most = set_count(storage_of(fused))
        kept = sum(
            sum(accumulate(run[:-1], lambda sets, count: min(sets * count, most)))
            for run in (counts, counts[::-1])
        )
        remedy = "explain fewer sources, or use fewer focal sets (approximation)"
        limits.check_size(kept, limits.MAX_NUMBERS // 4, "masses in partial fusions", remedy)


def _stays_within(
    most: int, families: list[frozenset[int]], join: Callable[[int, int], int]
) -> bool:
    sets, idle = set(families[0]), None
    for family in families[1:]:
        if family == idle:
            continue
        joined: set[int] = set()
        for mask in family:
            joined.update(map(join, sets, repeat(mask)))
            if len(joined) > most:
                return False
        sets, idle = joined, family if joined == sets else None
    return True
