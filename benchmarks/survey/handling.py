"""The operations that build, rearrange, read or store masses, each with its floor."""

import json

import numpy as np
import pandas as pd

import belieflib as bl
from benchmarks.inputs import labels, members
from benchmarks.survey import floors as f
from benchmarks.survey.operations import (
    Operation,
    best,
    constructor,
    few_pairs,
    of_one,
    of_prepared,
    of_two,
    singletons,
    small_table,
)


def is_batch(case):
    return case.batch > 0


def floats(case):
    return case.numbers in ("floats", "high conflict")


def probabilities(case):
    return singletons(case) and floats(case)


def few_numbers(case):
    return floats(case) and (case.count or case.n) * case.batch <= 200_000


def mass(a, values):
    return dict(zip(a.masks, values, strict=True))


def own(a, rows):
    """Rows with the batch's axis first, or the only row of a single mass."""
    return rows if a.case.batch else rows[0]


def from_rows(rows_of, function, floor, *suits):
    """A constructor, given rows that are made beforehand."""
    return Operation(
        function,
        floor,
        *suits,
        ours_given=lambda a, b, data: (own(data, rows_of(data)), a.frame),
        floor_given=lambda a, b: (rows_of(a), a),
    )


def shares(a):
    return a.rows[:, :-1] / a.rows[:, :-1].sum(1, keepdims=True)


def from_probabilities(rows, a):
    return mass(a, [*(0.9 * f.checked(rows)), np.full(len(rows), 0.1)])


def from_dirichlet(alpha, a):
    assert alpha.min() >= 1
    totals = alpha.sum(1)
    return mass(a, [*((alpha.T - 1) / totals), a.n / totals])


def winners(a):
    return a.rows[:, :-1].argmax(1)


def from_votes(votes, a):
    return mass(a, [*(0.8 * (votes == np.arange(a.n)[:, None])), np.full(len(votes), 0.2)])


def from_labels(function, floor):
    return Operation(
        function,
        floor,
        lambda case: probabilities(case) and case.n <= 10,
        ours_given=lambda a, b, data: (own(data, winners(data)), bl.Frame(range(data.n))),
        floor_given=lambda a, b: (winners(a), a),
    )


def confusion(n):
    return 1 + 8 * np.eye(n)


def from_confusion(predicted, a):
    return mass(a, f.scaled(np.vstack([confusion(a.n), np.ones(a.n)]))[:, predicted])


def by_labels(a):
    return {members(mask): value for mask, value in a.by_mask.items()}


def positions(a):
    return {label: i for i, label in enumerate(labels(a.n))}


def from_mapping(masses, frame):
    masks = [sum(1 << frame[x] for x in subset) for subset in masses]
    rows = np.array([*masses.values()]).reshape(len(masks), -1).T
    return dict(zip(masks, f.checked(rows), strict=True))


def joined(a, b, join):
    zero = np.zeros_like(a.v[0])
    first, second = mass(a, a.v), mass(b, b.v)
    return {x: join([first.get(x, zero), second.get(x, zero)]) for x in first | second}


def with_a_copy(function, floor):
    """Equal masses are the slow case, since all their values must be read."""
    return Operation(
        function,
        lambda a, masks, values: a.masks == masks and floor(a.v, values),
        floats,
        ours_given=lambda a, b, data: (a, data.mass()),
        floor_given=lambda a, b: (a, a.masks.copy(), a.v.copy()),
    )


def items(a):
    """Sorted by size, and with no value past 1."""
    assert a.v.max() <= 1
    return len(sorted((mask.bit_count(), mask, v) for mask, v in a.by_mask.items()))


def parsed(table, frame):
    masks = [sum(1 << frame[x] for x in title.split(", ")) for title in table.columns]
    return dict(zip(masks, f.checked(table.to_numpy()), strict=True))


def titled(a):
    return pd.DataFrame(a.rows, columns=[", ".join(members(x)) for x in a.masks], copy=True)


def reversed_labels(a):
    return f.image(a, lambda mask: int(f"{mask:0{a.n}b}"[::-1], 2))


def replaced(a):
    values = a.v.copy()
    values[:, 0] = a.v[:, -1]
    return mass(a, values)


def drawn(a):
    uniforms = np.random.default_rng(0).random((10, 1, a.v.shape[1]))
    return np.array(a.masks, object)[(a.v.cumsum(0)[:-1] < uniforms).sum(1)].size


def stored(a):
    return json.dumps(
        {"sets": [list(members(x)) for x in a.masks], "frame": labels(a.n), "values": a.v.tolist()}
    )


def loaded(text):
    data = json.loads(text)
    frame = {label: i for i, label in enumerate(data["frame"])}
    masks = [sum(1 << frame[x] for x in subset) for subset in data["sets"]]
    return dict(zip(masks, f.checked(np.array(data["values"]).T), strict=True))


def table_with_totals(a):
    inside = np.array([[x & y == x for x in a.masks] for y in a.masks], float)
    meeting = np.array([[x & y > 0 for x in a.masks] for y in a.masks], float)
    return len(list(zip(a.masks, a.v, inside @ a.v, meeting @ a.v, strict=True)))


def from_bel(rows, a):
    return dict(enumerate(f.zeta(rows.T.astype(float, order="C"), step=np.subtract)))


OPERATIONS = {
    "Mass": Operation(
        bl.Mass,
        from_mapping,
        ours_given=lambda a, b, data: (by_labels(data), a.frame),
        floor_given=lambda a, b: (by_labels(a), positions(a)),
    ),
    "simple": constructor(
        lambda rows, frame, _: bl.Mass.simple("x0", rows[..., 0], frame),
        lambda a: {1: f.checked(a.rows)[0], a.whole: 1 - a.rows[:, 0]},
        floats,
    ),
    "from_dense": from_rows(
        lambda a: f.table(a).T.copy(),
        bl.Mass.from_dense,
        lambda rows, a: dict(enumerate(f.checked(rows))),
        small_table,
    ),
    "Bel.from_dense": from_rows(
        lambda a: f.zeta(f.table(a)).T.copy(),
        lambda rows, frame: bl.Bel.from_dense(rows, frame).to_mass(),
        from_bel,
        small_table,
    ),
    "from_probabilities": from_rows(
        shares,
        lambda rows, frame: bl.Mass.from_probabilities(rows, frame, 0.9),
        from_probabilities,
        probabilities,
    ),
    "from_dirichlet": from_rows(
        lambda a: 1 + shares(a), bl.Mass.from_dirichlet, from_dirichlet, probabilities
    ),
    "from_possibility": from_rows(
        lambda a: a.rows[:, :-1] / a.rows[:, :-1].max(1, keepdims=True),
        bl.Mass.from_possibility,
        lambda rows, a: f.from_likelihoods(a),
        lambda case: probabilities(case) and case.n <= 10,
    ),
    "from_votes": from_labels(lambda x, frame: bl.Mass.from_votes(x, 0.8, frame), from_votes),
    "from_confusion": from_labels(
        lambda x, frame: bl.Mass.from_confusion(confusion(frame.size), x, frame), from_confusion
    ),
    "random_mass": of_one(
        lambda m: bl.random_mass(m.frame, 3, shape=m.shape, rng=0)[...] >= 0,
        lambda a: np.random.default_rng(0).dirichlet(np.ones(3), a.v.shape[1])[:, -1] >= 0,
        floats,
    ),
    "stack": of_two(
        lambda a, b: bl.Mass.stack([a, b]), lambda a, b: joined(a, b, np.stack), floats
    ),
    "concatenate": of_two(
        lambda a, b: bl.Mass.concatenate([a, b]),
        lambda a, b: joined(a, b, np.concatenate),
        is_batch,
    ),
    "reshape": of_one(lambda m: m.reshape((1, -1)), lambda a: mass(a, a.v[:, None]), is_batch),
    "replace": of_one(lambda m: m.replace(0, m.at[-1]), replaced, is_batch),
    "at": of_one(lambda m: m.at[::2], lambda a: mass(a, a.v[:, ::2].copy()), is_batch),
    "unstack": of_one(
        lambda m: m.unstack()[-1],
        lambda a: [mass(a, row) for row in a.rows.tolist()][-1],
        lambda case: 0 < case.batch <= 100,
    ),
    "normalize": of_one(bl.Mass.normalize, lambda a: f.normalized(dict(a.by_mask))),
    "transfer": of_one(
        lambda m: m.transfer(..., "x0"), lambda a: f.image(a, lambda x: 1 if x == a.whole else x)
    ),
    "map_sets": of_one(lambda m: m.map_sets(lambda x: x | "x0"), lambda a: f.image(a, (1).__or__)),
    "reorder": of_prepared(
        lambda m: (m, bl.Frame(m.frame.labels[::-1])), bl.Mass.reorder, reversed_labels
    ),
    "isclose": with_a_copy(bl.Mass.isclose, np.allclose),
    "==": with_a_copy(bl.Mass.__eq__, np.array_equal),
    "items": of_one(lambda m: len(m.items()), items),
    "one mass": of_one(lambda m: m[...], lambda a: a.v[-1].copy()),
    "Pl of each": Operation(
        lambda m, truth: m.pl(bl.each(truth)),
        lambda a, truth: (a.v * a.flags[:, truth]).sum(0),
        is_batch,
        ours_given=lambda a, b, data: (a, np.array(labels(2))[np.arange(data.case.batch) % 2]),
        floor_given=lambda a, b: (a, np.arange(a.case.batch) % 2),
    ),
    "Bel table": of_one(lambda m: bl.Bel(m).to_dense(), lambda a: f.zeta(f.table(a)), small_table),
    "Implicability table": of_one(
        lambda m: bl.Implicability(m).to_dense(), lambda a: f.zeta(f.table(a)), small_table
    ),
    "sample": of_one(
        lambda m: m.sample(10, rng=0).size, drawn, lambda case: few_numbers(case) and case.n <= 65
    ),
    "table": of_one(
        lambda m: len(m.table().rows),
        table_with_totals,
        lambda case: few_pairs(case) and not case.batch,
    ),
    "is_best": of_prepared(
        lambda m: (bl.betp(m),),
        lambda p: p.is_best(),
        best,
        singletons,
        floor_given=lambda a: (f.betp(a),),
    ),
    "best_label": of_prepared(
        lambda m: (bl.betp(m),),
        lambda p: p.best_label() == "x0",
        lambda p, names: names[p.argmax(0)] == "x0",
        singletons,
        floor_given=lambda a: (f.betp(a), np.array(labels(a.n))),
    ),
    "to_pandas": of_one(lambda m: m.to_pandas().empty, lambda a: titled(a).empty, floats),
    "from_pandas": of_prepared(
        lambda m: (m.to_pandas(),),
        bl.from_pandas,
        parsed,
        floats,
        floor_given=lambda a: (titled(a), positions(a)),
    ),
    "to_json": of_one(
        lambda m: bl.to_json(m)[0] == "{", lambda a: stored(a)[0] == "{", few_numbers
    ),
    "from_json": of_prepared(
        lambda m: (bl.to_json(m),),
        bl.from_json,
        loaded,
        few_numbers,
        floor_given=lambda a: (stored(a),),
    ),
}
