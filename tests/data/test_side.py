"""Reading context, weights and attributes."""

import logging

import numpy as np
import pandas as pd
import polars as pl
import pytest

import askwise
from askwise import InputError
from askwise.data.reading import as_pairs

ANSWERS = (
    "user,item,rating,w,Place,timestamp\na,x,1,2,home,10\nb,x,2,0,out,20\nb,y,,1,bus,30\nc,y,4,0.5,,40\n"
)
PEOPLE = pl.DataFrame({"id": ["c", "a", "b", "z"], "age": [30, 10, 20, 90]})


def test_rows_keep_their_context_and_weight(write):
    answers = askwise.read(write(ANSWERS), context="place, timestamp", weight="W", person_features=PEOPLE)
    assert (answers.context.names, len(answers.context)) == (["Place", "timestamp"], 4)
    kept = answers.answered()
    assert kept.to_frame().columns == ["person", "item", "response", "time", "weight", "Place", "timestamp"]
    assert kept.to_frame().rows() == [
        ("a", "x", 1, "10", 2, "home", "10"),
        ("c", "y", 4, "40", 0.5, None, "40"),
    ]
    assert kept.context.rows.tolist() == [2, 5]
    assert kept.attributes["person"] is answers.attributes["person"]
    with pytest.raises(InputError, match="every response has the weight 0"):
        answers.take(np.array([1, 2])).answered()


def test_nothing_is_taken_unless_named(write):
    answers = askwise.read(write(ANSWERS.replace(",w,", ",weight,")), context="")
    assert (answers.weight, answers.context, answers.attributes) == (None, None, {})


def test_context_with_the_header_of_a_role():
    frame = pl.DataFrame({"user": [1], "item": 2, "rating": 3, "score": 4, "skill": "a", "response": 5})
    answers = askwise.read(frame, context=["score", "skill", "response"])
    assert answers.to_frame().row(0, named=True) == (
        {"person": "1", "item": "2", "response": 3, "skill": "a", "score": 4, "response_2": 5}
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"context": "user"}, "column 'user': is the person"),
        ({"context": "item"}, "is the item"),
        ({"context": "rating"}, "is the response"),
        ({"context": "w", "weight": "w"}, "is the weight"),
        ({"context": "mood"}, "no column 'mood' for --context"),
        ({"weight": "place"}, "row 2, column 'Place': 'home' is not a weight"),
        ({"context": "w", "wide": True}, "no column for --context"),
        ({"context": "w", "kinds": "place:set"}, "'place' is no column.*among 'w'"),
        ({"context": "w", "kinds": "w:text"}, "no kind called 'text'"),
        ({"context": "w", "kinds": "w"}, "COLUMN:KIND"),
        ({"context": "w", "kinds": ["w"]}, "must be a dict"),
        ({"item_features": PEOPLE}, "the item features: none of its ids"),
    ],
)
def test_options_are_checked(write, options, message):
    with pytest.raises(InputError, match=message):
        askwise.read(write(ANSWERS), **options)


@pytest.mark.parametrize("weight", [-1.0, np.inf, np.nan, None, 0.0])
def test_weights_are_checked(weight):
    frame = pl.DataFrame({"user": 1, "item": 1, "rating": 1, "w": [0.0, weight]})
    with pytest.raises(InputError, match="every weight is 0" if weight == 0 else "row 1, column 'w'"):
        askwise.read(frame, weight="w")


def test_kinds_reach_every_table(write):
    for kinds in "AGE: Category,place:set", {"age": "category", "Place": "set"}:
        answers = askwise.read(write(ANSWERS), context="place", person_features=PEOPLE, kinds=kinds)
        assert answers.answered().context.kinds == {"Place": "set"}
        assert answers.attributes["person"].columns.kinds == {"age": "category"}


def test_attributes_of_a_wide_table(write, caplog):
    items = write("item;topic\nq1;é\nq9;b\nq1; é\n".encode("cp1252"), "items.csv")
    with caplog.at_level(logging.WARNING):
        answers = askwise.read(write("id,q1,q2\na,1,0\n"), wide=True, item_features=items, encoding="cp1252")
    own = answers.attributes["item"]
    assert (own.ids.names, own.columns.cells[0].to_list()) == (["q1", "q9"], ["é", "b"])
    assert "no row for 1 item of 2, such as 'q2'" in caplog.text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,age\na,1\nb,2\na,3\n", "row 4, column 'age': the id 'a' has another value in row 2"),
        ("id,age\na,1\n,2\n", "row 3, column 'id': the id is empty"),
        ("id\na\n", "has no attributes"),
        ("id,age\n", "has no attributes"),
        ("id,age,age\na,1,2\n", "header of its own"),
        ("a,1\nb,2\nc,3\n", "Add a header"),
    ],
)
def test_features_files_are_checked(write, text, message):
    with pytest.raises(InputError, match=message):
        askwise.read(write(ANSWERS), person_features=write(text, "people.csv"))


def test_row_labels_are_not_ids():
    frame = pd.DataFrame({"user_id": [7, 8, 9], "age": [1, 2, 3]})
    for source in frame[1:], frame[1:].set_index("user_id"):
        own = askwise.read_attributes(source, kinds="age:category")
        assert (own.ids.names, own.columns.kinds) == (["8", "9"], {"age": "category"})


def test_pairs_with_context(write):
    path = write(ANSWERS)
    assert as_pairs(path, {}, ["PLACE"]).context.names == ["Place"]
    assert as_pairs(answers := askwise.read(path, context="place"), {}, ["PLACE"]) is answers
    with pytest.raises(InputError, match="no column 'mood'"):
        as_pairs(path, {}, ["mood"])
    with pytest.raises(InputError, match=r"context=\['place'\]"):
        as_pairs(askwise.read(path), {}, ["place"])
