"""Real people's responses, in the layout of the Confidence Database (Rahnev et al. 2020)."""

from collections import Counter
from pathlib import Path

import numpy as np

from belieflib import FileFormatError

from .model import Opinions
from .panels import Design, Recorded
from .rows import Row, read_rows

COLUMNS = ("Stimulus", "Response", "Confidence")
LEVEL_COLUMNS = ("Coherence", "Difficulty", "Contrast")
MOST_LEVELS = 12
_CLEAR = 3  # standard deviations
_MISSING = {"", "nan", "na", "n/a", "#n/a", "null"}


def read_responses(
    path: Path,
    levels: str | None = None,
    scale: tuple[float, float] | None = None,
    flip: bool = False,
) -> tuple[Design, str]:
    """Read a task named after the file, and say in words how it was read.

    Args:
        path: A CSV file with `COLUMNS`.
        levels: The column of difficulties, or "none". By default the first of `LEVEL_COLUMNS`.
        scale: The ratings that mean a guess (50%) and certainty. By default ratings are
            probabilities or percentages.
        flip: Read a confidence p under 50% as confidence 1 − p in the other answer.
    """
    named = [] if levels in (None, "none") else [levels]
    every = read_rows(path, [*COLUMNS, *named])
    by = [name for name in LEVEL_COLUMNS if name in every[0]][:1] if levels is None else named
    needed = [*COLUMNS, *by]
    rows = [row for row in every if _MISSING.isdisjoint(row[name].casefold() for name in needed)]
    if not rows:
        raise FileFormatError(f"{path}: no row has all of {', '.join(needed)}")

    stimuli, choices = _answers(rows)
    guess, certain = scale or _usual_scale(rows, flip)
    confidences = _confidences(rows, guess, certain)
    doubting = confidences < 0.5
    if flip:
        choices, confidences = choices ^ doubting, np.maximum(confidences, 1 - confidences)

    panels = []
    for title, own in _levels(rows, *by).items():
        if len(set(stimuli[own])) < 2:
            raise rows[own[0]].fault(by[0], "occurs with only one of the two stimuli")
        panels.append(Recorded(title, stimuli[own], Opinions(choices[own], confidences[own])))
    note = (
        f"{len(rows):,} responses, and {len(every) - len(rows):,} left out for a missing cell. "
        f"A rating of {guess:g} is a guess and {certain:g} is certainty. {doubting.sum():,} "
        f"ratings under 50% are {'given to the other answer' if flip else 'used as given'}."
    )
    return {path.stem: panels}, note


def _answers(rows: list[Row]) -> tuple[np.ndarray, np.ndarray]:
    """The stimuli and the responses as 0 and 1."""
    values = {column: [row.value(column) for row in rows] for column in ("Stimulus", "Response")}
    answers = _in_order(value for value, _ in Counter(values["Stimulus"]).most_common(2))
    if len(answers) < 2:
        raise rows[0].fault("Stimulus", "is the only stimulus; the study needs two")
    for column, cells in values.items():
        for row, value in zip(rows, cells, strict=True):
            if value not in answers:
                first, second = map(_shown, answers)
                raise row.fault(column, f"is not one of the two stimuli, {first} and {second}")
    return tuple(np.array([answers.index(value) for value in cells]) for cells in values.values())


def _usual_scale(rows: list[Row], flip: bool) -> tuple[float, float]:
    """Tell probabilities from percentages by the median, which one stray cell cannot move."""
    ratings = np.array([row.number("Confidence") for row in rows])
    middle = np.median(ratings)
    problem = (
        f"{rows[0].path}, column Confidence: ratings from {ratings.min():g} to {ratings.max():g} "
        "are not clearly chances of being right"
    )
    if 0.5 <= middle <= 1 and (ratings % 1).any():
        half, whole = 0.5, 1.0
    elif 50 <= middle <= 100:
        half, whole = 50.0, 100.0
    else:
        raise FileFormatError(
            f"{problem}; say which mean a guess and certainty with --scale GUESS CERTAIN"
        )
    is_right = np.array([row.value("Stimulus") == row.value("Response") for row in rows])
    if not flip and not _are_chances(ratings / whole, is_right):
        raise FileFormatError(
            f"{problem}. Give --scale 0 {whole:g} if 0 is a guess, or --scale {half:g} {whole:g} "
            f"if a rating under {half:g} means that the other answer is likelier"
        )
    return half, whole


def _are_chances(ratings: np.ndarray, is_right: np.ndarray) -> bool:
    """Whether the ratings under a half, if any, show people who thought that they were wrong.

    Where the scale starts at a guess, answers with such ratings are right at least half the time.
    So they must be wrong clearly more often than that or, if they are few, every time.
    """
    low = is_right[ratings < 0.5]
    if ratings.min() > 0 and not low.any():
        return True
    return (~low).sum() - low.sum() > _CLEAR * np.sqrt(len(low))


def _confidences(rows: list[Row], guess: float, certain: float) -> np.ndarray:
    ratings = np.array([row.number("Confidence") for row in rows])
    confidences = (0.5 + 0.5 * (ratings - guess) / (certain - guess)).round(12)
    for row, confidence in zip(rows, confidences, strict=True):
        if not 0 <= confidence <= 1 or (certain != 1 and row["Confidence"].endswith("%")):
            problem = f"is off the scale on which {guess:g} is a guess and {certain:g} certainty"
            raise row.fault("Confidence", problem)
    return confidences


def _levels(rows: list[Row], column: str | None = None) -> dict[str, list[int]]:
    """Each level's title and rows."""
    if column is None:
        return {"All responses": list(range(len(rows)))}
    groups: dict[float | str, list[int]] = {}
    for index, row in enumerate(rows):
        groups.setdefault(row.value(column), []).append(index)
        if len(groups) > MOST_LEVELS:
            problem = f"makes over {MOST_LEVELS} levels; use --levels COLUMN or --levels none"
            raise row.fault(column, problem)
    return {f"{column} {_shown(value)}": groups[value] for value in _in_order(groups)}


def _in_order(values):
    return sorted(values, key=lambda value: (isinstance(value, str), value))


def _shown(value: float | str) -> str:
    return str(value).removesuffix(".0")
