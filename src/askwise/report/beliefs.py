"""Plots of what an interview has learned about its person."""

import numpy as np
from matplotlib import colormaps
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from askwise.beliefs.gaussian import GaussianBelief
from askwise.beliefs.grid import GridBelief
from askwise.errors import InputError
from askwise.interview.interview import Interview
from askwise.numerics.interpolation import interpolate
from askwise.report.figures import BLUE, COLOURS, new_figure

_REACH, _RADIUS = 1.96, 2.448  # of 95% intervals and ellipses, in standard deviations
_MOST_STEPS = 30  # that are drawn one over another


def plot_beliefs(interview: Interview) -> Figure:
    """The estimate and its 95% interval after each question; on a grid, each posterior too."""
    beliefs = list(interview.beliefs())
    value, error = np.array([belief.estimate() for belief in beliefs])[:, :, 0].T
    grids = [belief for belief in _thinned(beliefs) if isinstance(belief, GridBelief)]
    figure, (course, *others) = new_figure(2 if grids else 1, 10 if grids else 7.5)
    steps = np.arange(len(beliefs))
    course.fill_between(
        steps, value - _REACH * error, value + _REACH * error, color=BLUE, alpha=0.15, linewidth=0
    )
    course.plot(steps, value, color=BLUE, marker="o", markersize=4)
    course.set(xlabel="questions asked", ylabel=f"{interview.belief.measure}, with its 95% interval")
    course.xaxis.set_major_locator(MaxNLocator(integer=True))
    for axes in others:
        nodes = grids[0].bank.nodes
        fine = np.linspace(nodes[0], nodes[-1], 600)[100:-100]
        for shade, belief in zip(np.linspace(0.25, 1, len(grids)), grids, strict=True):
            logs = np.log(belief.posterior[0].clip(min=1e-30) / (nodes[1] - nodes[0]))
            smooth = interpolate(logs[:, None].astype(np.float32), (fine - nodes[0]) / (nodes[1] - nodes[0]))
            axes.plot(fine, np.exp(smooth[:, 0]), color=colormaps["Blues"](shade))
        axes.set(xlabel="ability", ylabel="density, darker with each question", ylim=(0, None))
    return figure


def plot_ellipses(interview: Interview) -> Figure:
    """The 95% regions of the prior and of the posterior, with those between them faint.

    Of more than two dimensions, it shows the two combinations that the interview has narrowed most.
    """
    beliefs = [belief for belief in interview.beliefs() if isinstance(belief, GaussianBelief)]
    if not beliefs or beliefs[0].bank.size < 2:
        raise InputError("Ellipses need a model of two dimensions or more. Try plot_beliefs.")
    first, last, view = beliefs[0].covariance[0], beliefs[-1].covariance[0], np.eye(2)
    if len(first) > 2:
        variances, axes = np.linalg.eigh(first)
        whiten = axes / np.sqrt(variances.clip(min=1e-9))
        view = whiten @ np.linalg.eigh(whiten.T @ (first - last) @ whiten)[1][:, :-3:-1]
    figure, (plane,) = new_figure(width=6, height=5.5)
    angles = np.linspace(0, 2 * np.pi, 121)
    circle = _RADIUS * np.array([np.cos(angles), np.sin(angles)])
    styles = {id(beliefs[-1]): (BLUE, 1, "posterior"), id(beliefs[0]): (COLOURS[0], 1, "prior")}
    for belief in _thinned(beliefs):
        root = np.linalg.cholesky(view.T @ belief.covariance[0] @ view + 1e-12 * np.eye(2))
        colour, alpha, label = styles.get(id(belief), (BLUE, 0.12, None))
        plane.plot(*(belief.mean @ view).T + root @ circle, color=colour, alpha=alpha, label=label)
    plane.plot(
        *(np.array([belief.mean[0] for belief in beliefs]) @ view).T,
        color=COLOURS[2],
        marker=".",
        label="estimates",
    )
    plane.set(xlabel="first axis", ylabel="second axis", aspect="equal")
    plane.legend(frameon=False)
    return figure


def _thinned[Step](steps: list[Step]) -> list[Step]:
    return [steps[at] for at in np.linspace(0, len(steps) - 1, min(len(steps), _MOST_STEPS)).astype(int)]
