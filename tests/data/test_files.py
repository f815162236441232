"""Files as people save them, and frames."""

import gzip

import pandas as pd
import polars as pl
import pytest

import askwise
from askwise import InputError
from askwise.data import delimited

CLEAN = "user,item,rating\nAnn Lee,007,4.5\nZoë,1.10,3\nAnn Lee,1.1,2.25\nZoë,7,1\n"
ROWS = [("Ann Lee", "007", 4.5), ("Zoë", "1.10", 3), ("Ann Lee", "1.1", 2.25), ("Zoë", "7", 1)]
SEMICOLONS = CLEAN.replace(",", ";")
VARIANTS = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "semicolons": SEMICOLONS,
    "bars": CLEAN.replace(",", "|"),
    "decimal commas": SEMICOLONS.replace("4.5", "4,5").replace("2.25", "2,25"),
    "Windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old Mac": CLEAN.replace("\n", "\r"),
    "mixed line ends": CLEAN.replace("\n", "\r\n", 2),
    "no last line end": CLEAN.strip(),
    "title": "Ratings for spring\n\n" + CLEAN,
    "padded title": "Ratings,,\nExported,today,\n,,\n" + CLEAN,
    "separator line": "sep=;\n" + SEMICOLONS,
    "blank rows": "\n" + CLEAN.replace("3\n", "3\n\n  \n") + ",,\n\n",
    "header case": CLEAN.replace("user,item,rating", "UserID , Movie Id,RATING"),
    "spaces": CLEAN.replace(",", ", "),
    "quotes": '"' + CLEAN.strip().replace(",", '","').replace("\n", '"\n"') + '"',
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separators below the header": CLEAN.replace("\n", ",\n").replace("rating,", "rating"),
    "other column": CLEAN.replace("\n", ',"a; b,\nc"\n'),
    "long cell": CLEAN.replace("\n", ',"' + "a, " * 70_000 + '"\n'),
    "space before a quote": CLEAN.replace("007", ' "007"'),
    "separate accents": CLEAN.replace("ë", "e\u0308", 1),
    "no-break space": CLEAN.replace(" ", "\u00a0", 1),
}


def rows(source, **options):
    return askwise.read(source, **options).to_frame().rows()


@pytest.mark.parametrize("name", VARIANTS)
def test_a_file_as_saved_reads_as_the_clean_one(write, name):
    assert rows(write(VARIANTS[name])) == ROWS


def test_other_containers(write, tmp_path):
    frame = pl.DataFrame(ROWS, schema={"user": str, "item": str, "rating": float}, orient="row")
    frame.write_parquet(tmp_path / "[a]*.parquet")
    assert rows(tmp_path / "[a]*.parquet") == ROWS
    assert rows(write(gzip.compress(CLEAN.encode()), "a.csv.GZ")) == ROWS
    assert rows(write(CLEAN.encode("utf-16")), encoding="utf-16") == ROWS
    assert rows(write(CLEAN.partition("\n")[2]), columns="person,item,response") == ROWS
    assert rows(frame) == rows(frame.lazy()) == rows(frame.cast({"user": pl.Categorical})) == ROWS
    pandas = pd.DataFrame(frame.to_dict(as_series=False))
    assert rows(pandas) == rows(pandas.astype("category")) == rows(pandas.convert_dtypes()) == ROWS
    assert rows(pandas.set_index(["user", "item"])) == rows(pandas.assign(notes=[[1]] * 4)) == ROWS


def test_numbers_and_text_are_the_same_ids():
    frame = pd.DataFrame(
        {"user": [7, "7", 7.0, "007"], "item": [7.0, 1.5, 7.0, 1e15], "rating": [1, 2, 3, 4]}
    )
    answers = askwise.read(frame)
    assert answers.person.vocabulary.names == ["7", "007"]
    assert answers.item.vocabulary.names == ["7", "1.5", "1000000000000000"]
    assert (
        answers.item.vocabulary.find([7, "7", 7.0, "7.0", " 7", "07", "1.50", None]).tolist()
        == [0] * 5 + [-1] * 3
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("\n \n", "is empty"),
        ("user,item,rating\n", "has no rows"),
        (CLEAN.encode("cp1252"), "--encoding cp1252"),
        ("1,2,3\n4,5,6\n", "--columns person,item,response"),
        ("user,film_name,rating\n1,2,3\n", "which column is the item.*--item COLUMN.*--wide"),
        ("user,item,rating,correct\n1,2,3,1\n", "any of 'rating', 'correct'.*--response"),
        ("user,item,rating,rating\n1,2,3,1\n", "any of 'rating', 'rating'"),
        (
            "Title\n\n" + CLEAN + "\nBo,7,great\n",
            "row 9, column 'rating': 'great' is not a response.*--missing",
        ),
        ("user,item,correct\na,b,1\n" * 2, "row 3: is a header"),
        ('user\titem\trating\tnote\na\tb\t1\t"great\nc\td\t2\tsize 5"\n', "row 2: a quote"),
        (CLEAN + "Bo,7,inf\n", "row 6, column 'rating'"),
        (CLEAN + "Bo,7,no\n", "row 6, column 'rating'"),
        (CLEAN + ",7,3\n", "row 6, column 'user': the person is empty"),
        (CLEAN + "Bo,7,4,5\n", "row 6: has more cells"),
        (CLEAN + "Bo,7,4\n" * 300 + "Bo,7,4,5,6,7\n", "row 306: has more cells"),
        (CLEAN + 'Bo,"7,4\nBo,8,4\n', "row 6: a quote"),
        (CLEAN + 'Bo,7" ruler,4\nBo,8,4\nBo,9" ruler,4\n', "row 6: a quote"),
        ('user,item,rating\na,b,"1,234"\na,c,12\n', "row 2, column 'rating': '1,234'"),
    ],
)
def test_a_bad_file_is_named_with_its_cause(write, content, message):
    with pytest.raises(InputError, match=f"answers.csv.*{message}"):
        askwise.read(write(content))


def test_a_damaged_container_is_named(write, tmp_path):
    for path, message in [
        (write(gzip.compress(CLEAN.encode())[:-9], "a.gz"), "not a whole gzip"),
        (write(CLEAN, "b.gz"), "not a whole gzip"),
        (write(CLEAN, "a.parquet"), "not a whole Parquet"),
        (write("PK", "a.xlsx"), "Save its sheet as CSV"),
        (tmp_path / "absent.csv", "No such file"),
        (tmp_path, "cannot be read"),
    ]:
        with pytest.raises(InputError, match=f"{path.name}.*{message}"):
            askwise.read(path)


def test_floats_too_long_to_be_ids():
    with pytest.raises(InputError, match="too long for a float"):
        askwise.read(pl.DataFrame({"user": [2.0**60], "item": [1], "rating": [1]}))


def test_limits(write, monkeypatch):
    with pytest.raises(InputError, match="over 100,000 columns"):
        askwise.read(write("a," * 100_001))
    monkeypatch.setattr(delimited, "MOST_CHARACTERS", 1000)
    with pytest.raises(InputError, match="over 1,000 characters"):
        askwise.read(write(gzip.compress(CLEAN.encode() * 1000), "a.gz"))


def test_roles(write):
    path = write("who,What,mark,time,timestamp,skill_id,rating\na,b,1,30,5,Area (circle),2\n")
    answers = askwise.read(path, person="who", item="what", response="mark")
    assert answers.roles == {
        "person": "who",
        "item": "What",
        "response": "mark",
        "time": "timestamp",
        "skill": "skill_id",
    }
    assert answers.to_frame().rows() == [("a", "b", 1, "5", "Area (circle)")]
    with pytest.raises(InputError, match="no column 'whom' for --person"):
        askwise.read(path, person="whom")
    with pytest.raises(InputError, match="two roles"):
        askwise.read(path, person="who", item="who")
    with pytest.raises(InputError, match="3 names for 7 columns"):
        askwise.read(path, columns="a,b,c")
