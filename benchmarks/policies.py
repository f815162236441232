"""Ways to ask, on real answers."""

import numpy as np

import askwise
from benchmarks.harness import answers, seconds, table


def standing(name, policies):
    comparison = askwise.compare(answers(name), policies)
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


def frontier():
    """Both models meet the same people and the same held-out items."""
    policies = [
        "fisher",
        "precise",
        "gentle",
        *(f"gentle:{rate}" for rate in (0.75, 0.8, 0.85, 0.9)),
        "easiest",
    ]
    results = [
        askwise.compare(answers("credential"), policies, model=model).results["error", "failure_rate"].rows()
        for model in (askwise.IRT(), askwise.Factorization())
    ]
    rows = [
        [name, irt[0], f"{irt[1]:.1%}", fm[0], f"{fm[1]:.1%}"]
        for name, irt, fm in zip(["random", *policies], *results, strict=True)
    ]
    table(
        "credential, after 20",
        ["policy", "2PL, log loss", "failed", "factorization, log loss", "failed"],
        rows,
    )


def worth(name, policy, **options):
    """The errors after ten questions, and how many random ones predict as well as the policy's."""
    curves = askwise.compare(answers(name), policy, 40, **options).curves
    random, own = (curves.filter(policy=each)["error"].to_numpy() for each in ("random", policy))
    matched = f"{np.interp(-own[10], -random, np.arange(41)):.1f}" if own[10] > random[-1] else "over 40"
    return [name, policy, options or "", random[10], own[10], matched]


def live_step(name):
    model = askwise.Factorization().fit(answers(name))

    def interview():
        test = askwise.Interview(model, questions=20)
        while question := test.next():
            test.answer(question.item, 1)

    return [name, len(model.items), f"{seconds(interview)[0] / 20 * 1000:.2f}"]


def main():
    standing("credential", "easiest,half,entropy,precise,gentle")
    standing("Jester", "entropy,precise")
    frontier()
    rows = [
        worth(name, "precise", **options) for name in ("Jester", "ML-1M") for options in ({}, {"batch": 10})
    ]
    rows += [worth("ML-1M", policy, skips=True) for policy in ("precise", "familiar")]
    table(
        "Ten questions",
        ["data", "policy", "options", "random's RMSE", "its own", "worth in random ones"],
        rows,
    )
    table("One live step", ["bank", "items", "ms"], [live_step(name) for name in ("credential", "ML-1M")])
