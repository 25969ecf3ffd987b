"""Reading responses and subjects."""

import pytest

from belieflib import FileFormatError
from examples.human_opinions.responses import read_responses
from examples.human_opinions.subjects import COLUMNS, read_subjects

HEADER = "Stimulus,Response,Confidence\n"
SUBJECT = "line,1,0.01,0.02,0.03,0.04,0.05,0.06,0.07,0.5,1,2,3,4,5\n"


@pytest.fixture
def saved(tmp_path):
    def save(text):
        path = tmp_path / "people.csv"
        path.write_bytes(text.encode() if isinstance(text, str) else text)
        return path

    return save


def read(path, **options):
    (panel,) = read_responses(path, **options)[0]["people"]
    return [values.tolist() for values in (panel.stimuli, *panel.opinions)]


@pytest.mark.parametrize(
    "text",
    [
        HEADER + "1,1,0.9\n2,1,0.3\n2,2,1\n",
        HEADER + "1,1.0,90\n2,1,30\n2,NaN,50\n2,2,100\n",
        HEADER + "left,Left,90%\nright,left,30%\nright,right,100%\n",
        "\ufeffMy data\r\nstimulus;response;confidence;\r\n1;1;0,9;\r\n;;;\r\n2;1;0,3;\r\n2;2;1;",
    ],
)
def test_spellings_of_the_same_responses(saved, text):
    assert read(saved(text)) == [[0, 1, 1], [0, 0, 1], [0.9, 0.3, 1]]


def test_flipping_and_other_scales(saved):
    assert read(saved(HEADER + "1,1,90\n2,1,30\n"), flip=True)[1:] == [[0, 1], [0.9, 0.7]]
    assert read(saved(HEADER + "1,1,1\n2,1,2\n2,2,3\n"), scale=(1, 3))[2] == [0.5, 0.75, 1]


def test_levels_are_in_numeric_order(saved):
    path = saved("Contrast," + HEADER + "10,1,1,90\n10,2,1,60\n9,1,1,70\n9,2,2,80\n")
    assert [p.title for p in read_responses(path)[0]["people"]] == ["Contrast 9", "Contrast 10"]
    assert len(read(path, levels="none")[0]) == 4


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEADER + "1,1,0.9\n2,1,high\n", "row 3, column Confidence: 'high' is not a number"),
        (HEADER + "1,1,0.9\n2,1,70\n2,2,0.8\n", "row 3, column Confidence: '70' is off"),
        (HEADER + "1,1,90\n2,1,70%\n2,2,80\n", "row 3, column Confidence: '70%' is off"),
        (HEADER + "1,1,0.9\n2,3,0.7\n", "row 3, column Response: '3' is not one"),
        (HEADER + "1,1,0.9\n2,1,0,7\n", "row 3: the header has 3 cells"),
        (HEADER + "1,1,1\n2,1,4\n", "--scale"),
        (HEADER + "1,1,1\n2,1,0\n", "--scale"),
        (HEADER + "1,1,0.9\n", "the only stimulus"),
        ("Contrast," + HEADER + "5,1,1,90\n6,2,1,60\n", "'5' occurs with only one"),
        ("Stimulus,Response\n1,1\n", "no column Confidence;"),
        (HEADER.encode() + b"\xe9,1,1\n", "line 2: not UTF-8"),
    ],
)
def test_faulty_responses(saved, text, message):
    with pytest.raises(FileFormatError, match=f"people.csv.*{message}"):
        read_responses(saved(text))


def test_each_column_of_a_subject_reaches_its_parameter(saved):
    levels = read_subjects(saved(",".join(COLUMNS) + "\n" + SUBJECT))["line"]
    assert [level.subjects[0].nu for level in levels] == [0.01, 0.02, 0.03, 0.04]
    s = levels[0].subjects[0]
    assert (s.eta, s.sz, s.theta, s.tau, s.criteria) == (0.05, 0.06, 0.07, 0.5, (1, 2, 3, 4, 5))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("line", "dots", "row 2, column task: 'dots'"),
        ("0.05", "-1", "row 2, column eta: '-1'"),
        ("0.06", "0.2", "row 2, column sz: '0.2'"),
        ("0.07", "0", "row 2, column theta: '0'"),
        (",3,", ",2,", "row 2, column c3: '2' must be above c2"),
        ("\n", "\n" + SUBJECT, "row 3, column subject: '1' comes twice"),
    ],
)
def test_faulty_subjects(saved, old, new, message):
    with pytest.raises(FileFormatError, match=message):
        read_subjects(saved(",".join(COLUMNS) + "\n" + SUBJECT.replace(old, new)))


def test_there_are_six_differing_stand_ins_a_task():
    design = read_subjects()
    assert {task: len(set(levels[0].subjects)) for task, levels in design.items()} == {
        "line": 6,
        "city": 6,
    }


def rated(*groups):
    """A file from ratings, each with its numbers of right and of wrong answers."""
    lines = (f"1,1,{x}\n" * right + f"2,1,{x}\n" * wrong for x, right, wrong in groups)
    return HEADER + "".join(lines)


@pytest.mark.parametrize(
    ("text", "choices"),
    [
        (rated((0.9, 2, 0), (0.7, 2, 0), (0.6, 2, 0), (0.2, 2, 0), (0, 0, 2)), "0 1 .*0.5 1 "),
        (rated((0.9, 5, 1), (0, 0, 2)), "0 1 .*0.5 1 "),
        (rated((90, 900, 50), (30, 65, 35), (1, 48, 52)), "0 100 .*50 100 "),
    ],
)
def test_a_scale_that_may_start_at_a_guess_is_asked_for(saved, text, choices):
    with pytest.raises(FileFormatError, match=f"Give --scale {choices}"):
        read_responses(saved(text))


def test_a_stated_scale_or_flipping_answers_the_question(saved):
    path = saved(rated((0.8, 2, 0), (0, 0, 1)))
    assert read(path, scale=(0, 1))[2] == [0.9, 0.9, 0.5]
    assert read(path, scale=(0.5, 1))[2] == [0.8, 0.8, 0]
    assert read(path, flip=True)[2] == [0.8, 0.8, 1]


def test_low_ratings_that_are_mostly_wrong_need_no_scale(saved):
    assert set(read(saved(rated((90, 900, 50), (20, 20, 40), (0, 10, 30))))[2]) == {0.9, 0.2, 0}


@pytest.mark.parametrize(("name", "guess"), [("Kvam_2015_ch", 50), ("Hainguerlot_2018", 0.5)])
def test_real_responses_need_no_scale(shared, name, guess):
    _, note = read_responses(shared / "data" / "confidence" / f"data_{name}.csv")
    assert f"A rating of {guess} is a guess" in note
