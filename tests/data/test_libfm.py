import gzip
import struct

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from askwise import InputError
from askwise.data import lines
from askwise.data.libfm import Weights, read_libfm, read_meta, read_weights, write_weights

TEXT = "4 0:1 3:0.5\n-1.5\n1 2:-2 1:1\n"
ROWS = [{0: 1, 3: 0.5}, {}, {2: -2, 1: 1}]
MODEL = """\
#global bias W0
3.5
#unary interactions Wj
0.25
-1.0
#pairwise interactions Vj,f
1.0 2.0
0.1 4.0
"""


def rows(matrix):
    spans = zip(matrix.starts, matrix.starts[1:], strict=False)
    return [dict(zip(matrix.index[a:b].tolist(), matrix.values[a:b].tolist(), strict=True)) for a, b in spans]


@pytest.fixture(params=[7, lines.BLOCK])
def any_block(request, monkeypatch):
    monkeypatch.setattr(lines, "BLOCK", request.param)


@pytest.mark.parametrize(
    "text",
    [
        TEXT,
        TEXT.strip(),
        TEXT.replace("\n", "\r\n"),
        TEXT.replace("\n", "\r"),
        TEXT.replace(" ", "\t"),
        "\ufeff" + TEXT,
        '# a "note", here\n\n  4  0:1 \t3:.5 # 9:9\n\n-15e-1#\n \n+1 2:-2. 0:0 1:+1E0 \n\n',
    ],
)
def test_spellings(text, write, any_block):
    matrix, targets = read_libfm(write(text, "a.libfm"))
    assert (rows(matrix), targets.tolist(), matrix.width) == (ROWS, [4, -1.5, 1], 4)
    assert (matrix.index.dtype, matrix.values.dtype, targets.dtype) == (np.int32, np.float32, np.float32)


def test_gzip(write):
    packed = gzip.compress(TEXT.encode())
    assert rows(read_libfm(str(write(packed, "a.gz")))[0]) == ROWS
    with pytest.raises(InputError, match="not a whole gzip"):
        read_libfm(write(packed[:-9], "a.gz"))


@pytest.mark.parametrize(("text", "width"), [("1\n2\n", 0), ("1 7:0\n", 8), ("1 2147483646:1\n", 2**31 - 1)])
def test_width(text, width, write):
    assert read_libfm(write(text))[0].width == width


floats = st.floats(width=32, allow_nan=False, allow_infinity=False)


@given(st.lists(st.tuples(floats, st.dictionaries(st.integers(0, 2**31 - 2), floats)), min_size=1))
def test_any_rows(tmp_path_factory, table):
    path = tmp_path_factory.getbasetemp() / "any.libfm"
    path.write_text("\n".join(f"{y} " + " ".join(f"{k}:{v}" for k, v in x.items()) for y, x in table))
    matrix, targets = read_libfm(path)
    assert targets.tolist() == [y for y, _ in table]
    assert rows(matrix) == [{k: v for k, v in x.items() if v} for _, x in table]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("yes 1:1", "'yes' is not a target"),
        ("1:1 2:1", "'1:1' is not a target"),
        ("nan 1:1", "'nan' is not a target"),
        ("1 2", "'2' is not id:value"),
        ("1 2:1:1", "'2:1:1' is not id:value"),
        *((f"1 {k}:1", f"'{k}' is not a feature's id") for k in ("-1", "1.5", "qid", "", 2**31 - 1, 2**64)),
        *((f"1 2:{v}", f"'{v}' is not a feature's value") for v in ("nan", "-inf", "1e39", "", "0,5")),
        ("1 2:1 2:1", "'2' is an id twice"),
        ("1 5:0 2:1 5:1", "'5' is an id twice"),
    ],
)
def test_malformed_line(line, message, write, any_block):
    with pytest.raises(InputError, match=f"a.libfm, line 6: {message}"):
        read_libfm(write(f"# note\n{TEXT}\n{line}\n{TEXT}", "a.libfm"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "has no rows"),
        ("\n# note\n", "has no rows"),
        ("person,item,rating\n1,2,3\n", "line 1: .* row of a table"),
        ("1\t2\t3\n", "line 1: .* row of a table"),
        ("1,2,3,2020-01-01 10:30\n", "line 1: .* row of a table"),
        (struct.pack("<4I", 2, 4, 1, 1), "binary files"),
        (struct.pack("<3If", 1, 4, 1, 1.0), "binary files"),
    ],
)
def test_other_files(content, message, write):
    with pytest.raises(InputError, match=message):
        read_libfm(write(content))


def test_no_file(tmp_path):
    for path in tmp_path, tmp_path / "absent":
        with pytest.raises(InputError, match="cannot be read"):
            read_libfm(path)


def test_public_sample(shared):
    path = shared / "formats" / "sa.libfm.gz"
    table = [line.split() for line in gzip.decompress(path.read_bytes()).decode().splitlines()]
    matrix, targets = read_libfm(path)
    assert targets.tolist() == [float(line[0]) for line in table]
    assert matrix.index.tolist() == [int(pair.split(":")[0]) for line in table for pair in line[1:]]


def test_meta(write):
    assert read_meta(write("0\r\n0\r\n 2\r\n\r\n")).tolist() == [0, 0, 2]
    for text, message in ("0\n\n-1\n", "line 3: '-1'"), ("0\n1 1\n", "line 2: '1 1'"), ("", "is empty"):
        with pytest.raises(InputError, match=message):
            read_meta(write(text))


def test_weights_have_libfms_layout(tmp_path):
    write_weights(tmp_path / "model", Weights(3.5, np.array([0.25, -1]), np.array([[1, 2], [0.1, 4]])))
    assert (tmp_path / "model").read_text() == MODEL


@pytest.mark.parametrize("intercept", [None, 0.0])
@pytest.mark.parametrize("with_biases", [False, True])
@pytest.mark.parametrize("rank", [0, 1, 3])
def test_weights_come_back(intercept, with_biases, rank, tmp_path):
    values = np.random.default_rng(0).normal(size=(5, rank + 1)).astype(np.float32) ** 9
    weights = Weights(intercept, values[:, 0] if with_biases else None, values[:, 1:])
    write_weights(tmp_path / "model", weights)
    found = read_weights(tmp_path / "model")
    np.testing.assert_equal(tuple(found), tuple(weights))
    assert found.factors.shape == (5, rank)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "has no line '#pairwise"),
        (TEXT, "has no line '#pairwise"),
        ("1\n" + MODEL, "line 1: '1' is above"),
        (MODEL + MODEL, "line 9: .* repeated heading"),
        (MODEL.replace("3.5\n", ""), "needs one number"),
        (MODEL.replace("0.25", "-nan"), "line 4: '-nan' is not a bias"),
        (MODEL.replace(" 4.0", ""), "line 8: '0.1' does not have 2 factors"),
        (MODEL.replace("0.1 4.0\n", ""), "2 biases and factors for 1 feature"),
    ],
)
def test_malformed_weights(text, message, write):
    with pytest.raises(InputError, match=message):
        read_weights(write(text))
