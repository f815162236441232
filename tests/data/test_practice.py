"""Tutors' logs, and tables about skills."""

import gzip

import numpy as np
import polars as pl
import pytest
from scipy import sparse

import askwise
from askwise import BKT, InputError
from askwise.data.practice import as_practice


def attempts(write, text):
    return as_practice(askwise.read(write(text)))


def test_a_repeat_for_another_skill_is_merged_and_a_second_attempt_is_kept(write):
    found = attempts(
        write, "user,item,skill,correct\na,q,x,0\na,q,y,0\na,q,x,1\na,q,y,1\na,r,x,1\na,r,x,1\nb,r,y,0\n"
    )
    assert found.attempt.tolist() == [0, 0, 1, 1, 2, 3, 4]
    assert found.response.tolist() == [0, 1, 1, 1, 0]
    assert found.skills.codes.tolist() == [[0, 1], [0, 1], [0, -1], [0, -1], [1, -1]]


@pytest.mark.parametrize(
    "times",
    [
        ["30", "10", "30", "9"],
        ["2021-02-13", "2021-01-20 10:00", "2021-02-13", "2020-12-31"],
        ["13/2/21", "20/1/21", "13/2/21", "31/12/20"],
    ],
)
def test_times_are_sorted_and_ties_keep_the_files_order(write, times):
    rows = "".join(f"a,q{k},{k % 2},{time}\n" for k, time in enumerate(times))
    assert attempts(write, "user,item,correct,timestamp\n" + rows).row.tolist() == [3, 1, 0, 2]


def test_a_missing_time_is_named(write):
    with pytest.raises(InputError, match="answer 2 has no time"):
        attempts(write, "user,item,correct,timestamp\na,q,1,5\na,q,0,\n")


@pytest.mark.parametrize("separator", ",;\t")
def test_three_line_sequences(write, separator):
    frame = askwise.read(
        write("3\r\n7,7,9,\r\n0,1,1,\r\n\r\n1\r\n9\r\n0\r\n".replace(",", separator))
    ).to_frame()
    assert frame.select("person", "item", "response").rows() == [
        ("1", "7", 0),
        ("1", "7", 1),
        ("1", "9", 1),
        ("2", "9", 0),
    ]
    for text, fault in (
        ("2\n7,7\n0,1\n3\n7,7\n0,1\n", "as many values"),
        ("2\n7,7\n0,1\n1\n7\n", "three lines"),
    ):
        with pytest.raises(InputError, match=fault):
            askwise.read(write(text))


def test_a_datashop_export(write):
    header = "Anon Student Id\tProblem Name\tStep Name\tFirst Transaction Time\tFirst Attempt\tKC (Mine)\n"
    rows = "s\tP\tb\t2005-09-09 12:25:00\thint\tx~~y\ns\tP\ta\t2005-09-09 12:24:00\tcorrect\tx\n"
    answers = askwise.read(write(header + rows, "steps.txt"))
    found = as_practice(answers)
    assert answers.item.to_series().to_list() == ["P: b", "P: a"]
    assert (found.response.tolist(), found.skills.codes.tolist()) == ([1, 0], [[0, -1], [0, 1]])


def test_public_files_are_read_whole(shared):
    lines = (path := shared / "formats/three-line-sequences.csv").read_text().split()
    assert len(askwise.read(path)) == sum(int(line) for line in lines[::3])
    lines = gzip.decompress((path := shared / "formats/datashop-steps.tsv.gz").read_bytes()).splitlines()
    assert len(as_practice(askwise.read(path)).row) == len(lines) - 1


def test_every_form_of_a_q_matrix_gives_the_same_skills(write, tmp_path):
    log = pl.DataFrame({"person": 1, "item": [0, 1, 2, 1], "correct": [0, 1, 1, 0]})
    sparse.save_npz(tmp_path / "q.npz", sparse.csr_array(np.array([[1, 0], [1, 1], [0, 1]])))
    texts = (
        "item,skill\n0,0\n1,0|1\n2,1\n",
        "Item;Skill\n2;1\n1;1\n1;0\n0;0\n",
        "item,0,1\n0,1,0\n1,1,1\n2,,1\n",
    )
    for source in tmp_path / "q.npz", *(write(text, f"{k}.csv") for k, text in enumerate(texts)):
        assert BKT(q_matrix=source).fit(log).item_table()["skill"].to_list() == ["0", "0|1", "1"]
    with pytest.raises(InputError, match="no row for 1 item"):
        BKT(q_matrix=write("item,skill\n0,a\n1,b\n")).fit(log)
    with pytest.raises(InputError, match="every item every skill"):
        BKT(q_matrix=write("item,skill,value\n0,a,1\n0,b,0\n1,a,0\n1,b,1\n")).fit(log)


@pytest.mark.parametrize(
    ("needs", "fault"), [({"s1": ["s2"], "s2": ["s1"]}, "circle"), ({"s1": ["s9"]}, "s9")]
)
def test_unsound_prerequisites(practice, needs, fault):
    with pytest.raises(InputError, match=fault):
        BKT(prerequisites=needs).fit(practice)


def test_copies_in_a_file_sorted_by_skill_are_merged_or_refused(practice):
    copied = pl.concat([practice, practice.with_columns(skill=pl.lit("also"))])
    assert len(as_practice(askwise.read(copied)).row) == len(practice)
    with pytest.raises(InputError, match="once for each skill"):
        BKT().fit(copied.drop("timestamp"))


def test_the_time_and_the_skill_under_other_headers(write):
    rows = "a,q,1,2021-02-02,7,Sums\na,r,0,2021-02-01,8,Roots\n"
    found = attempts(write, "user,item,correct,Created At,skill_id,skill_name\n" + rows)
    assert (found.row.tolist(), found.skills.names.names) == ([1, 0], ["7", "8"])
    assert attempts(write, "user,item,correct,time\na,q,1,30\na,r,0,12\n").row.tolist() == [0, 1]
    found = attempts(write, "user,item,correct,timestamp\na,q,1,20231114235959\na,r,0,20231115000001\n")
    assert np.diff(found.time) == 2


def test_several_new_skills_in_a_row_count_once(practice):
    model, row = BKT().fit(practice), pl.DataFrame({"person": 1, "item": "q1", "correct": [1, 1]})
    one, two = (model.predict(row.with_columns(skill=pl.lit(cell))) for cell in ("A|s1", "A|B|s1"))
    assert one.equals(two)
