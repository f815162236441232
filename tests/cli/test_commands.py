import io
import json
import os
import pty
import subprocess
import sys

import numpy as np
import polars as pl
import pytest

from askwise.cli.main import run
from askwise.models.factorization import Factorization


@pytest.fixture
def askwise(capfd, tmp_path, monkeypatch, exam, ratings):
    """Runs a command line beside `exam.csv` (wide) and `ratings.csv` (long); gives its status and output."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(os, "environ", os.environ.copy())
    exam.to_frame().pivot("item", index="person").write_csv("exam.csv")
    ratings.rename({"person": "who"}).write_csv("ratings.csv")

    def askwise(line):
        with pytest.raises(SystemExit) as ended:
            run(line.split())
        return ended.value.code, *capfd.readouterr()

    return askwise


def test_fit_then_predict(askwise, ratings, ratings_model):
    status, out, notes = askwise("fit ratings.csv --person who -o model --threads 1")
    assert (status, "300 people to 60 items" in out) == (0, True)
    assert "person = 'who', item = 'item', response = 'response'" in notes
    assert askwise("predict model ratings.csv -o out.csv")[0] == 0
    written = pl.read_csv("out.csv")
    assert written[:, :4].equals(pl.read_csv("ratings.csv"))
    np.testing.assert_allclose(written[:, 4:], ratings_model.predict(ratings))


def test_predict_keeps_its_input_as_typed(askwise, write):
    askwise("fit exam.csv --wide -o model")
    write("Title\nStudent;Question;prediction;x;x\np1;q1;007;1.10;=A1\n\nnew;q2;;;\n", "new.csv")
    status, out, notes = askwise("predict model new.csv")
    header, first, second = out.splitlines()
    assert header == "Student,Question,prediction_input,x,x_2,prediction,lower,upper"
    assert (status, first.startswith("p1,q1,007,1.10,'=A1,0."), second.startswith("new,q2,,,,0.")) == (
        0,
        True,
        True,
    )
    assert "1 row of 2 with a person not seen in training" in notes
    assert json.loads(askwise("predict model exam.csv --wide -o out.csv --json")[1])["rows"] == 12_000


def test_evaluate(askwise):
    assert "coverage" in askwise("evaluate ratings.csv --person who")[1]
    scores = json.loads(askwise("evaluate exam.csv --wide --rank 2 --json")[1])["models"]
    assert [row["model"] for row in scores] == ["bias", "fm:2"]
    assert "log loss" in askwise("evaluate ratings.csv --person who --positive-from 3 --test ratings.csv")[1]


def test_compare(askwise, tmp_path):
    line = "compare exam.csv --wide --policies gentle,target:0.7 --questions 4"
    status, out, _ = askwise(f"{line} --report out.html")
    results = json.loads(askwise(f"{line} --json")[1])["results"]
    assert (status, [row["policy"] for row in results]) == (0, ["random", "gentle", "target:0.7"])
    shown = f"{results[1]['difference']:+.4f} ± {results[1]['paired_standard_error']:.4f}"
    assert shown in out
    assert shown in (tmp_path / "out.html").read_text()


def test_demo(askwise, tmp_path):
    status, out, _ = askwise("demo")
    assert (status, "simulated" in out) == (0, True)
    assert "simulated" in (tmp_path / "askwise-demo/simulated-exam.html").read_text()
    assert (
        askwise("predict askwise-demo/simulated-exam.askwise askwise-demo/simulated-exam.csv -o out.csv")[0]
        == 0
    )


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("fit empty.csv -o kept", "empty.csv: is empty"),
        ("fit ratings.csv -o kept", "--person COLUMN"),
        ("fit ratings.csv --person who --positive-from 99 -o kept", "every response is 0"),
        ("fit exam.csv --wide --rank 999 -o kept", "rank"),
        ("fit exam.csv --wide --model 4pl -o kept", "no model called '4pl'"),
        ("fit exam.csv --wide --model 2pl --rank 3 -o kept", "has no setting --rank"),
        ("fit ratings.csv --person who --model rasch -o kept", "takes right/wrong answers"),
        ("score exam.csv exam.csv --wide -o kept", "nor an item bank"),
        ("fit exam.csv --wide -o exam.csv", "also an input"),
        ("fit exam.csv --wide -o ratings.csv", "is a table, and would be lost"),
        ("fit exam.csv --wide -o absent/model", "does not exist"),
        ("predict exam.csv ratings.csv -o kept", "exam.csv: is not an askwise model"),
        ("compare ratings.csv --person who --policies half --report kept", "'half' needs"),
        ("demo -o kept", "cannot be made"),
    ],
)
def test_bad_input_gets_one_message_and_loses_nothing(askwise, write, line, message):
    kept, _ = write("earlier", "kept"), write("", "empty.csv")
    status, out, notes = askwise(line)
    assert (status, out, notes.count("Error:"), kept.read_text()) == (2, "", 1, "earlier")
    assert message in notes.splitlines()[-1]


def test_an_interrupted_fit_loses_nothing(askwise, write, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    kept = write("earlier", "kept")
    monkeypatch.setattr(Factorization, "contents", interrupt)
    assert (askwise("fit exam.csv --wide -o kept")[0], kept.read_text()) == (130, "earlier")


def test_help_imports_nothing_heavy():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "askwise", "--help"], capture_output=True, text=True
    )
    assert "compare" in done.stdout
    assert not [name for name in ("numpy", "polars", "numba", "matplotlib") if name in done.stderr]


def test_a_terminal_gets_a_progress_bar(askwise):
    screen, terminal = pty.openpty()
    command = [sys.executable, "-m", "askwise", "fit", "exam.csv", "--wide", "-o", "model", "--json"]
    done = subprocess.run(
        command, stdout=subprocess.PIPE, stderr=terminal, env={**os.environ, "TERM": "xterm"}
    )
    assert json.loads(done.stdout)["answers"] == 12_000
    assert b"Fitting" in os.read(screen, 1 << 16)
    os.close(screen), os.close(terminal)


def test_a_closed_pipe_is_no_error(askwise):
    askwise("fit exam.csv --wide -o model")
    line = f"'{sys.executable}' -m askwise predict model exam.csv --wide | head -1"
    done = subprocess.run(line, shell=True, capture_output=True, text=True)
    assert (done.stdout, "Traceback" in done.stderr) == (
        "person,item,response,prediction,lower,upper\n",
        False,
    )


def test_side_information_from_fit_to_predict(askwise, ratings, write):
    ratings.with_columns(place=pl.col("item") % 2 == 0, w=2).write_csv("long.csv")
    write("id,kind\n" + "".join(f"{item},{'abc'[item % 3]}\n" for item in range(61)), "items.csv")
    side = "--context place --weight w --item-features items.csv --implicit"
    status, out, _ = askwise(f"fit long.csv {side} --inference mcmc --sweeps 20 --rank 3 -o model")
    assert (status, "R-hat" in out) == (0, True)
    write("person,item,place\n1,60,true\n", "new.csv")
    status, out, notes = askwise("predict model new.csv")
    assert (status, len(out.splitlines()), "not seen" in notes) == (0, 2, False)
    assert "'place'" in askwise("predict model ratings.csv --person who")[2]


def test_recommend(askwise, ratings_model):
    ratings_model.save("model")
    assert askwise("recommend model --top 3 --by lower --people 4,9 -o out.csv")[0] == 0
    written, expected = pl.read_csv("out.csv"), ratings_model.recommend([4, 9], 3, "lower")
    assert written[:, :3].cast(str).equals(expected[:, :3].cast(str))


def test_from_answers_to_a_bank_and_scores(askwise, tmp_path):
    status, out, _ = askwise("fit exam.csv --wide --model 3pl --no-priors --guessing-prior=-2,0.3 -o model")
    assert (status, "log-likelihood" in out) == (0, True)
    assert askwise("items model -o bank.csv --plot curves.svg")[0] == 0
    assert pl.read_csv("bank.csv")["guessing"].median() == pytest.approx(0.12, abs=0.02)
    assert "<svg" in (tmp_path / "curves.svg").read_text()
    for source in "model", "bank.csv":
        assert askwise(f"score {source} exam.csv --wide --method WLE -o {source}.scores.csv")[0] == 0
    one, other = (pl.read_csv(f"{source}.scores.csv")["ability"] for source in ("model", "bank.csv"))
    np.testing.assert_allclose(one, other, atol=1e-5)
    scores = json.loads(askwise("evaluate exam.csv --wide --models fm,rasch,2pl:3 --rank 2 --json")[1])[
        "models"
    ]
    assert scores[2]["log_loss"] < scores[1]["log_loss"]


def test_simulate_and_questionnaire(askwise, content):
    content.write_csv("bank.csv")
    rules = "--content bank.csv --quota area:x=3 --quota area:y=1- --one-per topic --questions 6"
    status, out, _ = askwise(f"simulate bank.csv {rules} --people 100 --exposure 0.3 -o log.csv --json")
    assert (status, json.loads(out)["exposure"], len(pl.read_csv("log.csv"))) == (0, 0.3, 600)
    assert "everyone" in askwise("simulate bank.csv --pass-mark 0 --questions 9 --people 50")[1]
    items = askwise(f"questionnaire bank.csv {rules}")[1].split()[1:]
    assert (len(items), content.filter(pl.col("item").is_in(items), area="x").height) == (6, 3)


def test_ask_resumes_on_the_same_question_and_logs_once(askwise, content, monkeypatch, write):
    content.with_columns(text="Say \x1b[2J" + pl.col("item")).write_csv("bank.csv")

    def ask(typed, more=""):
        monkeypatch.setattr(sys, "stdin", io.StringIO(typed))
        return askwise(
            f"ask bank.csv --content bank.csv --policy random --questions 4 --save s.json "
            f"--log log.csv {more}"
        )

    _, out, prompts = ask("yes\nmaybe\n7\ns\nq\n")
    assert ("stopped after 2" in out, "'maybe' is not" in prompts, "\x1b" in prompts) == (True, True, False)
    pending = prompts.split("3. ")[1].split(":")[0]
    _, out, prompts = ask("0\n1\n", "--json --plot belief.png")
    assert (json.loads(out)["ended"], f"3. {pending}:" in prompts) == ("length", True)
    ask("")
    assert pl.read_csv("log.csv")["response"].to_list() == [1, None, 0, 1]
    assert "is not a log" in askwise("ask bank.csv --log exam.csv")[2]
    assert "exam.csv: This is not a saved interview" in askwise("ask bank.csv --save exam.csv")[2]


def test_tracers(askwise, practice, write):
    practice.write_csv("log.csv")
    write("skill,prerequisite\ns2,s1\n", "needs.csv")
    assert "5 skills" in askwise("fit log.csv --model ktm --prerequisites needs.csv -o tutor")[1]
    assert askwise("predict tutor log.csv -o out.csv")[0] == 0
    assert pl.read_csv("out.csv")[:, :4].equals(practice[:, :4])
    assert "mastery_Area (circle)" in askwise("score tutor log.csv")[1]
    assert askwise("evaluate log.csv --models ktm,bkt")[1].count("±") == 7
    askwise("fit log.csv --model bkt --no-forgetting -o markov")
    assert pl.read_csv(io.StringIO(askwise("items markov")[1]))["forget"].max() == 0
    for learners in "own", "made-up", "markov":
        status, out, _ = askwise(f"simulate tutor --policies random,gain --learners {learners} --people 20")
        assert (status, [line.split()[0] for line in out.splitlines()[-2:]]) == (0, ["random", "gain"])
