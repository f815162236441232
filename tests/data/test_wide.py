import pandas as pd
import polars as pl
import pytest

import askwise
from askwise import InputError

ROWS = [("ann", "q1", 1), ("ann", "q2", 0), ("bo", "q2", 1)]


def rows(source, **options):
    return askwise.read(source, wide=True, **options).to_frame().rows()


@pytest.mark.parametrize("header", ["student", "ID", "Name", "", "pupil_id", "Email address"])
def test_a_column_with_an_id_header_is_the_person(write, header):
    assert rows(write(f"{header},q1,q2\nann,1,0\nbo,,1\n")) == ROWS


def test_without_one_the_row_number_is(write):
    assert rows(write("Quiz 3\nq1;q2;q3\n1,5;2,5;\n\n;3,5;\n")) == [
        ("1", "q1", 1.5),
        ("1", "q2", 2.5),
        ("2", "q2", 3.5),
    ]


def test_frames():
    pivot = pd.DataFrame(ROWS, columns=["who", "what", "mark"]).pivot(
        index="who", columns="what", values="mark"
    )
    assert rows(pivot, person="who") == rows(pivot.rename_axis(None)) == ROWS
    assert rows(pl.DataFrame({"id": ["ann", "bo"], "q1": [True, None], "q2": [0.0, 1.0]})) == ROWS
    assert rows(pd.DataFrame([[1, 0]])) == [("1", "0", 1), ("1", "1", 0)]


def test_row_labels_that_start_again_are_not_ids():
    cohort = pd.DataFrame({"q1": [1, 0]})
    assert [person for person, *_ in rows(pd.concat([cohort, cohort]))] == ["1", "2", "3", "4"]


def test_blanks_can_be_kept(write):
    assert rows(write("id,q1,q2\nann,1,\n"), blanks=True) == [("ann", "q1", 1), ("ann", "q2", None)]


def test_columns_that_are_not_items_are_announced(write, caplog):
    path = write("student,Surname,age,q1,q2,q3,Total (%),extra\nann,Lee,9,1,0,,50,3\nbo,Chen,8,,1,,100,4\n")
    assert rows(path, ignore="extra") == ROWS
    assert "'Surname', 'age', 'q3', 'Total (%)'" in caplog.text


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,q1,q2\nann,1,0\nbo,x,1\n", "row 3, column 'q1': 'x' is not a response"),
        ("id,q1,q2\nann,4,2\nbo,2,5\nAverage,3,3.5\n", "row 4, column 'id': 'Average'"),
        ("q1,q2\n" + "1,0\n" * 9 + "0.9,0.1\n", "row 11, column 'q1': found '0.1', '0.9'"),
        (
            "seat,a,b,c\n" + "".join(f"{20 + k},1,{1 + k},{5 - k}\n" for k in range(5)),
            "column 'seat': is on another",
        ),
        ("seat,a\n" + "".join(f"{k},{k * 7 % 10}\n" for k in range(9)), "column 'seat': looks like an id"),
        ("Surname,q1\nLee,1\nOverall average,0.5\n", "row 3, column 'Surname'"),
        ("student,q1\n" + "1,0\n0,1\n" * 5, "too few values to be the person"),
        ("id,q1,q1\nann,1,0\n", "several columns are called 'q1'"),
        ("1,0,1\n0,1,1\n", "looks like responses"),
        ("user,student,q1\na,b,1\n", "any of 'user', 'student'"),
        ("user,item,rating\n1,2,3\n", "Leave out --wide"),
        ("id,q1\nann,B\n", "no column holds responses"),
        ("id,total\nann,3\n", "no column holds responses"),
    ],
)
def test_a_bad_table_is_named_with_its_cause(write, content, message):
    with pytest.raises(InputError, match=message):
        rows(write(content))


def test_a_pattern_with_a_frequency_is_that_many_people(write):
    answers = askwise.read(write("q1,q2,q3,freq\n1,0,,2\n1,1,,0\n0,1,,1\n"), wide=True, weight="freq")
    assert answers.to_frame()["person", "response"].rows() == [
        ("1", 1),
        ("1", 0),
        ("2", 1),
        ("2", 0),
        ("3", 0),
        ("3", 1),
    ]
    assert answers.unanswered == ["q3"]
    with pytest.raises(InputError, match="whole numbers"):
        askwise.read(write("q1,q2,freq\n1,0,0.5\n"), wide=True, weight="freq")
