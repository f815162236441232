import itertools

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import askwise
from askwise import IRT, InputError, Interview, Rules
from askwise.beliefs.contract import Answers
from askwise.interview.design import Design
from askwise.interview.stopping import Stopping


@given(st.integers(0, 10**6))
def test_exactly_the_items_that_some_valid_test_has_are_open(seed):
    """Against a list of all the tests of a small bank, under rules that cross."""
    rng = np.random.default_rng(seed)
    area, kind, topic = (rng.integers(size, size=11) for size in (2, 3, 7))
    area[0] = kind[0] = 0
    enemies, least, most = (
        [rng.choice(11, 2, replace=False) for _ in range(4)],
        rng.integers(4),
        rng.integers(1, 4),
    )
    table = pl.DataFrame({"item": range(11), "b": 0.0, "area": area, "kind": kind, "topic": topic})
    quotas = {"area": {0: (least, 3)}, "kind": {"*": (1, most)}}
    rules, model = Rules(table, quotas=quotas, one_per="topic", enemies=enemies), IRT.read_bank(table)
    tests = [
        set(test)
        for test in map(list, itertools.combinations(range(11), 4))
        if least <= (area[test] == 0).sum() <= 3
        and all(1 <= (kind[test] == value).sum() <= most for value in kind)
        and len(set(topic[test])) == 4
        and not any(set(pair) <= set(test) for pair in enemies)
    ]
    if not tests:
        with pytest.raises(InputError, match="cannot meet this"):
            Interview(model, questions=4, rules=rules)
        return
    interview, asked = Interview(model, "random", seed=seed, questions=4, rules=rules), set()
    while question := interview.next():
        choices = set().union(*(test for test in tests if asked <= test)) - asked
        assert (int(question.item) in choices, question.probability) == (
            True,
            pytest.approx(1 / len(choices)),
        )
        asked.add(int(question.item))
        interview.answer(question.item, 1)
    assert asked in tests


@pytest.mark.parametrize(
    ("policy", "seed"), [("fisher", 0), ("gentle:0.8", 1), ("thompson", 2), ("random", 3)]
)
def test_every_rule_holds_at_once(bank, content, policy, seed):
    enemies = [[f"q{k}", f"q{k + 1}"] for k in range(0, 299, 3)]
    quotas = ["area:x=4", "area:y=2-3", "area:z=3-"]
    rules = Rules(content, quotas=quotas, one_per="topic", enemies=enemies, exposure=0.2, among=2)
    result = askwise.simulate(bank, policy, 150, 10, rules=rules, seed=seed)
    assert result.overall["exposure"] <= 0.2
    for _, test in result.log.join(content, "item").group_by("person"):
        areas, items = test["area"].to_list(), set(test["item"])
        assert (areas.count("x"), areas.count("y") in (2, 3), test["topic"].n_unique(), len(test)) == (
            4,
            True,
            10,
            10,
        )
        assert not any(set(pair) <= items for pair in enemies)


def test_interviews_that_share_rules_share_the_cap(bank):
    rules, logs = Rules(exposure=0.2), []
    for _ in range(20):
        interview = Interview(bank, "fisher", questions=5, rules=rules)
        while question := interview.next():
            interview.answer(question.item, 1)
        logs.append(interview.log)
    assert pl.concat(logs)["item"].value_counts()["count"].max() == 4


@pytest.mark.parametrize("policy", ["fisher", "thompson", "random"])
def test_recorded_probabilities_are_how_often_items_are_drawn(bank, content, policy):
    rules = Rules(content, quotas=["area:x=1", "area:y=2"], among=4)
    design = Design.of(bank, policy, content["item"][:40], rules, Stopping(3))
    first = content["area"].to_list().index("x")
    sitting = design.begin(3000).answer(Answers(np.full(3000, first), np.ones(3000)))
    asked = sitting.ask(design.policy, np.random.default_rng(0))
    exact = design.begin(1).answer(Answers(np.array([first]), np.ones(1))).probabilities(design.policy)[0]
    assert (exact.sum(), set(content["area"].filter(exact > 0))) == (pytest.approx(1), {"y"})
    np.testing.assert_allclose(asked.probability, exact[asked.item])
    np.testing.assert_allclose(np.bincount(asked.item, minlength=300) / 3000, exact, atol=0.025)


def test_a_test_does_not_stop_before_its_quotas(bank, content):
    result = askwise.simulate(bank, people=50, precision=0.9, rules=Rules(content, quotas="area:*=2-"))
    assert result.log.join(content, "item").group_by("person", "area").len()["len"].min() == 2


def test_enemies_may_be_a_column_and_cells_may_have_several_values():
    table = pl.DataFrame(
        {"item": list("abcd"), "b": 0.0, "foes": ["b|c", None, "", "-"], "tags": ["X|y", "x", "z", "z"]}
    )
    for rules, wanted in (Rules(table, enemies="foes"), "ad"), (Rules(table, one_per="Tags"), "ac"):
        interview = Interview(IRT.read_bank(table), lambda forecast, _: -forecast.items, rules=rules)
        while question := interview.next():
            interview.answer(question.item, 1)
        assert ("".join(interview.log["item"]), interview.result.ended) == (wanted, "exhausted")


@pytest.mark.parametrize(
    ("options", "length", "message"),
    [
        (
            {"quotas": ["area:x=6-", "area:y=5", "area:z=0-9"]},
            10,
            r"this: [^,]*'.', and [^,]*'.', and 10 questions\.",
        ),
        ({"one_per": "area", "quotas": ["topic:1=0-1"]}, 4, r"this: one item per 'area', and 4 questions\."),
        ({"quotas": ["topic:1=50"]}, None, r"this: 50 of topic '1'\."),
        ({"exposure": 0.05}, 30, "30 questions from 300 items, exposure is at least 10%"),
        ({"quotas": ["area:w=1"]}, 5, "no item has the area 'w'"),
        ({"quotas": ["area=1"]}, 5, "A quota is like"),
        ({"quotas": ["area:x=3-1"]}, 5, "The most of 'x'"),
        ({"one_per": "subject"}, 5, "no column 'subject'"),
        ({"enemies": [["q1", "r2"]]}, 5, "'r2' are not items"),
        ({"exposure": 20}, 5, "between 0 and 1"),
    ],
)
def test_rules_that_cannot_be_met_are_named(bank, content, options, length, message):
    with pytest.raises(InputError, match=message):
        Interview(bank, questions=length, rules=Rules(content, **options))


def test_content_must_cover_the_bank(bank, content):
    with pytest.raises(InputError, match="no row for 1 item, such as 'q0'"):
        Interview(bank, rules=Rules(content[1:], one_per="topic"))


def test_with_no_set_length_the_cap_ends_a_test(bank):
    result = askwise.simulate(bank, "fisher", 100, precision=0.15, rules=Rules(exposure=0.1))
    assert (result.overall["exposure"], "exhausted" in result.people["ended"]) == (0.1, True)


def test_no_verdict_comes_without_an_answer_or_off_the_scale(bank):
    interview = Interview(bank, pass_mark=-3)
    interview.skip(interview.next().item)
    assert interview.result[-2:] == (None, None)
    with pytest.raises(InputError, match="70 is off the scale"):
        Interview(bank, pass_mark=70)
