"""One pass of block updates, which the variational, mean-field, online and Gibbs methods all share."""

from functools import reduce
from operator import add

import numpy as np

from askwise.errors import InputError
from askwise.fm.design import Design, Piece, Step
from askwise.fm.prior import Members
from askwise.fm.solve import Outcome, Stride, solve
from askwise.fm.state import State
from askwise.numerics.arrays import Floats
from askwise.numerics.threads import Map


def check_finite(values: Floats | float) -> None:
    if not np.isfinite(values).all():
        raise InputError(
            "The fit diverged. Lower any learning rate that you set, or try a lower rank or another seed."
        )


def sweep(design: Design, state: State, step: Step, apply: Map) -> tuple[State, float]:
    """Update each group in turn, its blocks in place. Returns the new state, and how far it moved per row."""
    state, moved = state._replace(likelihood=design.begin(state, step)), 0.0
    for group in range(len(design.groups)) if step.only is None else [step.only]:
        state, distance = _update(design, state, group, step, apply)
        moved += distance
    return state, float(moved / design.rows)


def _update(design: Design, state: State, group: int, step: Step, apply: Map) -> tuple[State, float]:
    """Solve one group's blocks, then learn its prior and the likelihood from them."""
    features, family, levels = design.groups[group]
    members, prior = state.blocks[features], state.priors[group]
    precision = np.linalg.inv(prior.covariance)
    shift = prior.coefficients @ precision
    stride = Stride(step.relaxation, np.inf if step.seed else state.likelihood.reach, step.keep.value)

    def update(piece: Piece) -> Outcome:
        blocks, rng = (
            members[piece],
            step.rng(group, piece.start if isinstance(piece, slice) else int(piece[0])),
        )
        sums = design.sums(group, piece, state, rng)
        for own, earlier in zip(sums, step.earlier or (), strict=False):
            own += earlier[features][piece]
        outcome = solve(sums, precision, family.covariates[piece] @ shift, stride, blocks, rng)
        members[piece] = blocks
        design.moved(group, piece, blocks)
        return outcome

    outcomes = [outcome for pieces in levels for outcome in apply(update, pieces)]
    moved, misfit, second = (reduce(add, parts) for parts in zip(*outcomes, strict=True))
    check_finite(moved + second.sum())
    if not step.learn:
        return state, moved

    def revise(shift: Floats, factors: Floats) -> None:
        members[:] = members.revised(shift, factors)
        design.moved(group, slice(0, len(members)), members)

    priors, rng = state.priors.copy(), step.rng(group, 0, 0)
    solved = Members(members.mean(), second, members.variances, state.likelihood.spread, revise)
    priors[group] = family.learn(prior, solved, rng)
    moved += len(members) * priors[group].divergence(prior)
    return State(state.blocks, priors, design.end(state.likelihood, misfit, rng)), moved
