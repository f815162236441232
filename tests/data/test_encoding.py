"""From columns to features."""

import json
import logging
import pickle
from datetime import UTC, date, datetime

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import askwise
from askwise import InputError
from askwise.data.columns import Columns
from askwise.data.encoding import Encoding
from askwise.data.table import load_table


def columns_of(source):
    table = load_table(source)
    return Columns.of(table, range(len(table.names)))


def column(cells, kind=None, name="x"):
    return columns_of(pl.DataFrame({name: cells})).declaring({name: kind} if kind else {})


def dense(matrix):
    assert ((matrix.index >= 0) & (matrix.index < matrix.width)).all()
    assert np.isfinite(matrix.values).all()
    out = np.zeros((len(matrix), matrix.width))
    out[np.repeat(np.arange(len(matrix)), matrix.counts()), matrix.index] = matrix.values
    return out


def encode(cells, new=None, **options):
    """The parts of the training cells, or of new ones after saving and loading."""
    encoding = Encoding.learn(rows := column(cells, **options))
    if new is not None:
        encoding, rows = Encoding.from_state(json.loads(json.dumps(encoding.state()))), column(new, **options)
    parts = encoding.encode(rows)
    assert [(len(part.matrix), part.matrix.width) for part in parts] == [
        (len(rows), w) for w in encoding.widths
    ]
    return {part.kind: dense(part.matrix) for part in parts}


def hot(matrix):
    return [int(row.argmax()) if row.any() else None for row in matrix]


def assert_same(parts, others):
    assert list(parts) == list(others)
    for kind in parts:
        assert_allclose(parts[kind], others[kind], atol=1e-5)


@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        (["a", "1", "2"], "category"),
        (["yes", "no"], "category"),
        (["02139", "94043", "94044", "94045", "V3N4P"], "category"),
        (["1.2.3", "1.2.10"], "category"),
        (["1,5", "NA", "2"], "number"),
        (["1", "2", "3", "1|2"], "set"),
        (["2021-02-01", "2021-02-02", "-"], "date"),
    ],
)
def test_kinds(cells, kind, caplog):
    with caplog.at_level(logging.INFO, "askwise"):
        assert Encoding.learn(column(cells)).kinds == {"x": kind}
    assert caplog.messages[:1] == [f"the frame: 'x' is a {kind}"]


def test_categories(caplog):
    cells = ["out", " Home", "HOME", "once", "out", "NA"]
    assert hot(encode(cells)["category"]) == [2, 1, 1, None, 2, 0]
    assert not caplog.text
    assert hot(encode(cells, ["home", "once", "new", None])["category"]) == [1, 3, 3, 0]
    assert "2 rows of 'x'" in caplog.text
    assert hot(encode(["a", "a"], [None, "A"])["category"]) == [1, 0]
    assert hot(encode(["a", "b"], ["a"])["category"]) == [0]
    assert hot(encode([7.0, 7.0, 1.5, 1.5], ["7", "7.0", "07", "1.5"], kind="category")["category"]) == [
        1,
        1,
        2,
        0,
    ]


def test_case_matters_only_in_ids():
    assert hot(encode(["aB3", "Ab3"] * 2)["category"]) == [1, 0, 1, 0]
    assert hot(encode(["7a", "7A", "iOS", "ios"])["category"]) == [0, 0, 1, 1]


def test_sets():
    cells, half, third = ["a|b", "B | b", "a|once", None], 0.5**0.5, 3**-0.5
    assert_allclose(encode(cells)["set"], [[half, half, 0], [0, 1, 0], [half, 0, 0], [0, 0, 0]])
    assert_allclose(encode(cells, ["once|new|b", "a,b"])["set"], [[0, third, third / half], [0, 0, 1]])
    assert_same(encode(["a;b", "b", "a, once", ""], kind="set"), encode(cells))
    assert_allclose(encode([["a, b"], ["a, b"]], kind="set")["set"], [[1, 0], [1, 0]])


def test_numbers():
    parts = encode([0, 1, 5, None], [-9.0, 0.25, 2.0, 99.0, None])
    assert_allclose(parts["slope"][:, 0], np.array([-2, -1.75, 0, 3, 0]) / (14 / 3) ** 0.5, atol=1e-6)
    assert_allclose(
        parts["curve"], [[1, 0, 0, 0], [0.75, 0.25, 0, 0], [0, 0.75, 0.25, 0], [0, 0, 1, 0], [0, 0, 0, 1]]
    )
    assert_allclose(encode(range(24))["curve"], np.eye(24, 25))
    assert encode(range(25))["curve"].shape == (25, 13)
    assert encode([0] * 999 + list(range(30)))["curve"].shape[1] == 13
    assert_same(encode([3, 7]), {"slope": [[-1], [1]]})
    assert_same(encode([3, None]), {"curve": np.eye(2)})
    assert_same(encode(["1,5", "1"], ["1,250"]), {"slope": [[0]]})


@pytest.mark.parametrize("cells", [[3, 3], ["NA", None], [None, None], [date(2021, 2, 1)] * 2])
def test_constant_columns_are_left_out(cells, caplog):
    encoding = Encoding.learn(column(cells))
    assert (encoding.names, encoding.widths, encoding.encode(column(cells))) == ([], [], [])
    assert "left out 'x'" in caplog.text


@given(
    st.lists(st.none() | st.integers(-500, 500), min_size=1, max_size=80),
    st.sampled_from([1e-200, 0.1, 1e80]),
)
def test_units_make_no_difference(cells, unit):
    parts = encode(cells)
    assert_same(parts, encode([None if cell is None else (cell + 7) * unit for cell in cells]))
    if "curve" in parts:
        assert_allclose(parts["curve"].sum(axis=1), 1, atol=1e-6)
        assert np.count_nonzero(parts["curve"], axis=1).max() <= 2


DAYS = [date(2021, 2, 1), date(2021, 2, 13), date(2021, 2, 13), date(2021, 12, 5), None]
SECONDS = [day and int(datetime(day.year, day.month, day.day, tzinfo=UTC).timestamp()) for day in DAYS]


def test_dates():
    parts = encode(DAYS)
    assert list(parts) == ["slope", "curve", "weekday", "day"]
    assert (hot(parts["weekday"]), hot(parts["day"])) == ([0, 5, 5, 6, None], [None, 1, 1, None, 0])
    assert_same({kind: parts[kind] for kind in ("slope", "curve")}, encode(SECONDS))
    assert hot(encode(DAYS, ["2021-02-14T00:30+01:00", "2021-02-14 00:30"])["day"]) == [1, 2]


@pytest.mark.parametrize(
    "form",
    [
        "%Y-%m-%d",
        "%Y-%m-%dT00:00:00Z",
        "%Y-%m-%d 00:00:00.000",
        "%Y-%m-%dT02:00:00+02:00",
        "%Y-%m-%d 00:00:00 UTC",
        "%d-%b-%Y",
        "%d-%b-%y",
        "%Y/%m/%d",
        "%d.%m.%Y",
        "%d/%m/%Y",
        "%m/%d/%Y 12:00 AM",
        "%m/%d/%y",
        "%b %d, %Y",
        "%d %B %Y",
    ],
)
def test_ways_to_write_dates(form):
    assert_same(encode([day and day.strftime(form) for day in DAYS]), encode(DAYS))


def test_dates_as_numbers():
    assert_same(encode(SECONDS, name="Timestamp"), encode(DAYS))
    assert_same(encode([s and str(1000 * s) for s in SECONDS], kind="date"), encode(DAYS))
    assert_same(encode([day and int(day.strftime("%Y%m%d")) for day in DAYS], kind="date"), encode(DAYS))
    assert_same(encode(SECONDS, ["2021-02-13"], kind="date"), encode(DAYS, DAYS[1:2]))
    frame = pl.DataFrame({"user": 1, "item": 1, "rating": 1, "at": SECONDS})
    assert Encoding.learn(askwise.read(frame, time="at", context="at").context).kinds == {"at": "date"}


def test_the_order_of_day_and_month_is_kept():
    assert hot(encode(["13/02/2021", "01/03/2021"], ["01/02/2021"])["weekday"]) == [0]
    assert hot(encode(["02/13/2021", "01/03/2021"], ["01/02/2021"])["weekday"]) == [5]
    assert hot(encode(["1.2.2021", "2.2.2021"])["weekday"]) == [0, 1]


@pytest.mark.parametrize(
    ("cells", "new", "message"),
    [
        (
            ["1", "2", "old", "4"],
            None,
            "row 2, column 'x': 'old' is not a plain number.*--kinds 'x:category'",
        ),
        (["1,234", "2,500"], None, "'1,234' is not a plain number"),
        ([1.0, np.inf], None, "row 1.*infinite"),
        (["1", "-inf"], None, "row 1.*infinite"),
        ([1, 2], ["one"], "'one' is not a plain number"),
        (["01/01/2021", "01/02/2021"], None, "row 1.*day or the month.*ISO"),
        (["13/02/2021", "14/02/2021", "02/15/2021"], None, "row 2.*not a date"),
        (["13/02/2021", "14/02/2021"], ["02/15/2021"], "not a date"),
        (["2021-02-01", "2021-02-30"], None, "'2021-02-30' is not a date"),
        (DAYS, [5], "not a date"),
        (["a", "a"], [["a"]], "holds lists"),
        ([{"a": 1}], None, "Convert them"),
    ],
)
def test_doubtful_cells_are_named(cells, new, message):
    with pytest.raises(InputError, match=message):
        encode(cells, new)


MIXED = {
    "count": [7, 8, None, 9],
    "share": [0.1, 0.2, 0.7, None],
    "flag": [True, False, True, None],
    "day": DAYS[1:],
    "moment": [datetime(2021, 2, 1, hour, 30) for hour in (1, 2, 3, 4)],
    "tags": [["a", "b"], ["b"], None, ["a"]],
}


def test_files_and_frames_agree(write):
    frame = pl.DataFrame(MIXED)
    text = frame.with_columns(pl.col("tags").list.join("|")).write_csv().replace("true", "True")
    sources = frame, frame.cast({"share": pl.Float32, "count": float}), pd.DataFrame(MIXED), write(text)
    encoding = Encoding.learn(columns_of(frame))
    expected = [dense(part.matrix).tolist() for part in encoding.encode(columns_of(frame))]
    assert list(encoding.kinds.values()) == ["number", "number", "category", "date", "date", "set"]
    for source in sources:
        assert Encoding.learn(columns_of(source)).state() == encoding.state()
        assert [dense(part.matrix).tolist() for part in encoding.encode(columns_of(source))] == expected


def test_columns_are_found_by_header():
    rows = columns_of(frame := pl.DataFrame(MIXED))
    encoding = pickle.loads(pickle.dumps(Encoding.learn(rows)))
    parts = encoding.encode(columns_of(frame[:, ::-1].rename(str.upper)))
    assert list(dict.fromkeys(part.column for part in parts)) == encoding.names == list(MIXED)
    assert {len(part.matrix) for part in encoding.encode(rows.take(np.arange(0)))} == {0}
    with pytest.raises(InputError, match="no column 'flag'"):
        encoding.encode(columns_of(frame.drop("flag")))


def test_a_malformed_state_is_refused_or_harmless():
    rows = columns_of(pl.DataFrame(MIXED))
    entries = Encoding.learn(rows).state()["columns"]
    junk = [
        None,
        "a",
        True,
        -1,
        0,
        10**400,
        np.nan,
        np.inf,
        [],
        {},
        [1, 1],
        [2, 1],
        ["a", "a"],
        [[1]],
        [np.nan],
    ]
    states = [{"columns": [entry | {key: value}]} for entry in entries for key in entry for value in junk]
    for state in [*junk, *({"columns": value} for value in junk), {"columns": entries * 2}, *states]:
        try:
            encoding = Encoding.from_state(state)
            parts = encoding.encode(rows) if set(encoding.names) <= set(MIXED) else None
        except KeyError, TypeError, ValueError:
            continue
        assert parts is None or [dense(part.matrix).shape[1] for part in parts] == encoding.widths


def test_real_context(shared):
    answers = askwise.read(shared / "depaulmovie/ratings.txt", context="Time,Location,Companion")
    assert Encoding.learn(answers.context).widths == [4, 4, 5]
