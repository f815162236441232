import gzip
import re

import pytest

import askwise
from askwise import InputError
from askwise.data import lines

TRAIN = """\
# prompt:Él dijo: "hola" #1
# user:ab+/  countries:CO|MX  days:0.5  client:web  session:lesson  format:reverse_tap  time:9
aaaaaaaa0101  He    PRON  Case=Nom|Person=3  nsubj  2  0
aaaaaaaa0102  said  VERB  Tense=Past         ROOT   0  1

# user:007  countries:FR  days:2  client:ios  session:test  format:listen  time:null
bbbbbbbb0101  Été  NOUN  _  ROOT  0  0

# user:007  countries:FR  days:3  client:ios  session:test  format:listen  time:-4
bbbbbbbb0201  null  NOUN  _  ROOT  0  1
"""
DEV = re.sub(r"  [01]\n", "\n", TRAIN)
KEY = "bbbbbbbb0201 1\naaaaaaaa0101 0\naaaaaaaa0102 1\nbbbbbbbb0101 0\n"
FLAT = """\
session_id,label,task_token_id,token,user_id,country,days,client,session,format,time
aaaaaaaa01,0,1,He,ab+/,CO|MX,0.5,web,lesson,reverse_tap,9
aaaaaaaa01,1,2,said,ab+/,CO|MX,0.5,web,lesson,reverse_tap,9
bbbbbbbb01,0,1,Été,007,FR,2,ios,test,listen,
bbbbbbbb02,1,1,null,007,FR,3,ios,test,listen,-4
"""


@pytest.fixture(autouse=True, params=[50, lines.BLOCK])
def any_block(request, monkeypatch):
    monkeypatch.setattr(lines, "BLOCK", request.param)


@pytest.fixture
def train(write):
    return askwise.read_slam(write(TRAIN, "a.train"))


def test_rows(train):
    assert train.row(0, named=True) == {
        "person": "ab+/",
        "item": "he",
        "correct": 1,
        "countries": "CO|MX",
        "days": 0.5,
        "client": "web",
        "session": "lesson",
        "format": "reverse_tap",
        "seconds": 9,
        "token_id": "aaaaaaaa0101",
        "part_of_speech": "PRON",
        "morphology": "Case=Nom|Person=3",
        "dependency": "nsubj",
        "head": 2,
        "prompt": 'Él dijo: "hola" #1',
    }
    assert train["person", "item", "correct", "days", "seconds"].rows()[1:] == [
        ("ab+/", "said", 0, 0.5, 9),
        ("007", "été", 1, 2, None),
        ("007", "null", 0, 3, None),
    ]
    assert train["prompt"].is_null().to_list() == [False, False, True, True]
    assert repr(askwise.read(train)) == "<4 binary responses of 2 people to 4 items>"


def test_gzip_from_windows(train, write):
    text = "\ufeff" + TRAIN.replace("\n", "\r\n").replace("  ", "\t")
    assert askwise.read_slam(write(gzip.compress(text.encode()), "a.train.gz")).equals(train)


def test_key(train, write):
    dev = write(DEV, "a.dev")
    assert askwise.read_slam(dev)["correct"].null_count() == 4
    assert askwise.read_slam(dev, write(KEY, "a.key")).equals(train)


@pytest.mark.parametrize(
    ("key", "message"),
    [
        (KEY.replace("0102", "0109"), "a.dev, line 4: 'aaaaaaaa0102' has no label"),
        ("", "a.dev, line 3: .* has no label"),
        (KEY + KEY, "a.key, line 5: .* has a label already"),
        (KEY.replace("0102 1", "0102 0.7"), "a.key, line 3: '0.7' is not a label"),
        (DEV, "a.key, line 1: .* Name a .key file"),
    ],
)
def test_wrong_key(key, message, write):
    with pytest.raises(InputError, match=message):
        askwise.read_slam(write(DEV, "a.dev"), write(key, "a.key"))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("said  VERB", "", "line 4: .* is not a token"),
        ("said  VERB", "said", "line 4: .* not as many fields"),
        ("nsubj  2", "nsubj  x", "line 3: 'x' is not the position"),
        ("2  0", "2  2", "line 3: '2' is not a label"),
        ("days:2", "", "line 6: .* is not an exercise's header"),
        ("days:2", "weeks:2", "line 6: 'weeks:2'"),
        ("days:2", "days:two", "line 6: 'two' is not a number of days"),
        ("time:9", "time:soon", "line 2: 'soon' is not a time"),
        (TRAIN.splitlines()[5], "", "line 7: .* belongs to no exercise"),
        (TRAIN.splitlines()[1], "", "line 3: .* belongs to no exercise"),
        (TRAIN, "", "has no tokens"),
    ],
)
def test_malformed(old, new, message, write):
    with pytest.raises(InputError, match=message):
        askwise.read_slam(write(TRAIN.replace(old, new), "a.train"))


def test_flattened(train, write):
    for text in FLAT, FLAT.replace("label", "Label"):
        assert askwise.read_slam(write(text)).equals(train[:, :10])
    with pytest.raises(InputError, match=r"line 3: '2\.5' is not the position"):
        askwise.read_slam(write(FLAT.replace(",1,2,", ",1,2.5,")))
    with pytest.raises(InputError, match="lacks 'label'"):
        askwise.read_slam(write(FLAT.replace("label", "mark")))
    with pytest.raises(InputError, match="line 3: 'x' is not a label"):
        askwise.read_slam(write(FLAT.replace(",1,2,", ",x,2,")))
    with pytest.raises(InputError, match="line 4: '' is not a person"):
        askwise.read_slam(write(FLAT.replace("007", "")))


def test_public_sample(shared, train):
    frame = askwise.read_slam(shared / "duolingo-sample" / "sample_df.csv")
    assert (frame.height, frame[:, :10].schema) == (7933, train[:, :10].schema)
    assert frame["correct"].mean() > 0.7
