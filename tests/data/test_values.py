import polars as pl
import pytest

import askwise
from askwise import InputError


def read(values, **options):
    answers = askwise.read(
        pl.DataFrame({"person": range(len(values)), "item": 0, "response": values}), **options
    )
    return answers.task, answers.to_frame()["response"].to_list()


@pytest.mark.parametrize(
    "values",
    [
        [1, 0, 1],
        [1.0, -1.0, 1.0],
        [True, False, True],
        ["TRUE", "false", "True"],
        ["Yes", " no", "yes"],
        ["+1", "0.0", "1e0"],
    ],
)
def test_right_and_wrong_in_any_spelling(values):
    assert read(values) == ("binary", [1, 0, 1])


@pytest.mark.parametrize("values", [[1, 2, 5], [0, 1, 2], [0, 0.5, 1], [-1, 0, 1], [0, 50, 99], [1, 2, 1]])
def test_other_numbers_are_numeric(values):
    assert read([float(value) for value in values]) == ("numeric", values)


def test_ways_to_say_no_answer():
    assert read(["3", "", "NA", "-", "n/a", "NaN", None, "4"]) == ("numeric", [3, *[None] * 6, 4])
    assert read(["1", "9.0", "skipped", "0"], missing=[9, "Skipped"]) == ("binary", [1, None, None, 0])
    assert read([1, 8, 9, 0], missing="8,9") == ("binary", [1, None, None, 0])


def test_overrides():
    assert read([0, 1] * 9 + [2, None], task="ordinal") == ("ordinal", [0, 1] * 9 + [2, None])
    assert read([0, 1, 9], task="ordinal", missing=9) == ("ordinal", [0, 1, None])
    assert read([0, 1], task="numeric") == ("numeric", [0, 1])
    assert read([1, 2, 2], task="binary") == ("binary", [0, 1, 1])
    assert read([3.5, 4, None, 5], positive_from=4) == ("binary", [0, 1, None, 1])
    assert read([0, 1] * 9 + [9], task="numeric")[0] == "numeric"


@pytest.mark.parametrize(
    ("values", "options", "message"),
    [
        ([0, 1] * 9 + [9], {}, "row 18, column 'response': found '9' among right/wrong.*--missing"),
        ([0, 1, 9, 9], {}, "found '9'"),
        ([0.0, 1.0] * 9 + [0.45, 0.7], {}, "'0.45', '0.7'.*averages"),
        ([0, 1] * 9 + [-1], {}, "found '-1'"),
        ([1, 2], {"positive_from": "2"}, "must be a number"),
        ([1] * 60 + [0] * 15 + [-1] * 18, {}, "found '-1'"),
        ([1, 2, 3, 4, 5, 99], {}, "found '99'"),
        ([1, 2, 3, 4, 5, -9], {"positive_from": 4}, "found '-9'"),
        ([1, 2, 3], {"task": "binary"}, "--positive-from"),
        ([1, 2, 3], {"task": "ranked"}, "binary, numeric or ordinal"),
        ([1, 2, 3, 99], {"task": "ordinal"}, "row 3.*found '99'"),
        ([0, 1, 9], {"task": "ordinal"}, "row 2.*found '9'"),
        ([3, 3, None], {"task": "ordinal"}, "2 to 50 distinct"),
        (range(51), {"task": "ordinal"}, "there are 51"),
        ([1, 2, 3], {"task": "ordinal", "positive_from": 2}, "leave out --task ordinal"),
        ([1, 2, 3], {"task": "numeric", "positive_from": 2}, "leave out --task"),
        ([1.0, float("inf")], {}, "row 1.*not a response"),
        (["50", "75%"], {}, "'75%' is not a response"),
        ([[1], [2]], {}, "Convert them"),
    ],
)
def test_doubtful_values_are_named(values, options, message):
    with pytest.raises(InputError, match=message):
        read(values, **options)
