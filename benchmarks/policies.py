"""Ways to ask, on real answers."""

import numpy as np

import askwise
from benchmarks.harness import answers, seconds, table


def standing(name):
    comparison = askwise.compare(answers(name))
    rows = []
    for result in comparison.results.to_dicts():
        errors = comparison.curves.filter(policy=result["policy"])["error"]
        gap = f"{result['difference']:+.4f} ± {result['paired_standard_error']:.4f}"
        failed = "" if result["failure_rate"] is None else f"{result['failure_rate']:.0%}"
        rows.append(
            [
                result["policy"],
                *errors[[10, 15, 20]],
                gap,
                failed,
                result["questions_to_match_random"] or "over 20",
            ]
        )
    header = [
        "policy",
        "after 10",
        "after 15",
        "after 20",
        "against random",
        "failed",
        "questions to match random",
    ]
    table(f"{name}, {comparison.metric}", header, rows)


def worth(jester, seed):
    """How many random questions predict as well as ten precise ones."""
    curves = askwise.compare(jester, "precise", seed=seed).curves
    random, precise = (curves.filter(policy=name)["error"].to_numpy() for name in ("random", "precise"))
    return np.interp(-precise[10], -random, np.arange(len(random)))


def live_step(name):
    model = askwise.Factorization().fit(answers(name))

    def interview():
        test = askwise.Interview(model, questions=20)
        while question := test.next():
            test.answer(question.item, 1)

    return [name, len(model.items), f"{seconds(interview)[0] / 20 * 1000:.2f}"]


def main():
    standing("credential")
    standing("Jester")
    jester = answers("Jester")
    print(
        "\nTen precise jokes in random ones, by seed:", *(f"{worth(jester, seed):.1f}" for seed in range(5))
    )
    table("One live step", ["bank", "items", "ms"], [live_step(name) for name in ("credential", "ML-1M")])
