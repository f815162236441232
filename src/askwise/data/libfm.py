"""libFM's text files: rows of features, the groups of features, and saved models."""

import os
from typing import IO, NamedTuple

import numpy as np
import polars as pl

from askwise.data.lines import File, Lines, firsts, read_blocks, read_lines
from askwise.data.writing import replacing
from askwise.errors import InputError, counted
from askwise.numerics.arrays import Floats, Ints
from askwise.numerics.matrix import Matrix

_FORM = "Each line needs a target and then id:value pairs, as in '4 0:1 17:0.5'."
_BINARY = "Save it as UTF-8. In place of libFM's binary files (.x, .xt, .y), give the text they came from."
_TABLE = r"^[^:]*[,;|\s][^:]*$|^[^:]*[,;][^:]*[,;]"  # cells with no colon, or several before the first
_INTERCEPT = "#global bias W0"
_BIASES = "#unary interactions Wj"
_FACTORS = "#pairwise interactions Vj,f"


class Weights(NamedTuple):
    """A model as libFM saves it. A part that `-dim` turns off is None."""

    intercept: float | None
    biases: Floats | None  # (features,)
    factors: Floats  # (features, rank)


def read_libfm(path: File) -> tuple[Matrix, Floats]:
    """The features and the targets, from lines of `target id:value id:value ...` with ids from 0."""
    blocks: list[tuple[Matrix, Floats]] = []
    for block in read_blocks(path, advice=_BINARY):
        if not len(lines := _uncommented(block)):
            continue
        if not blocks:
            lines[:1].require(~lines.text[:1].str.contains(_TABLE), f"looks like a row of a table. {_FORM}")
        blocks.append(_rows(lines))
    if not blocks:
        raise InputError(f"{path}: has no rows. {_FORM}")
    parts, targets = zip(*blocks, strict=True)
    matrix = Matrix.of(
        np.concatenate([part.counts() for part in parts]),
        np.concatenate([part.index for part in parts]),
        np.concatenate([part.values for part in parts]),
        max(part.width for part in parts),
    )
    return matrix, np.concatenate(targets)


def read_meta(path: File) -> Ints:
    """The group of each feature, from a `-meta` file, which has one a line."""
    if not len(lines := _uncommented(read_lines(path))):
        raise InputError(f"{path}: is empty. It needs the group of each feature, one a line.")
    return lines.whole("one feature's group")


def read_weights(path: File) -> Weights:
    """A file from `write_weights`, or from libFM's `-save_model`."""
    sections = _sections(read_lines(path))
    intercept = biases = None
    if _INTERCEPT in sections:
        if len(lines := sections[_INTERCEPT].filled()) != 1:
            raise InputError(f"{path}: needs one number below {_INTERCEPT!r}. Save the model again.")
        intercept = float(lines.real("an intercept")[0])
    if _BIASES in sections:
        biases = sections[_BIASES].filled().real("a bias")
    if len(lines := sections[_FACTORS].filled()):
        words, counts = lines.words()
        lines.require(counts == counts[0], f"does not have {counted(counts[0], 'factor')}. Save it again.")
        factors = words.real("a factor").reshape(len(lines), -1)
    else:  # at rank 0, each feature has a blank line
        factors = np.zeros((len(sections[_FACTORS]), 0), np.float32)
    if biases is not None and len(biases) != len(factors):
        raise InputError(
            f"{path}: has {counted(len(biases), 'bias', 'biases')} and factors for "
            f"{counted(len(factors), 'feature')}. Save or copy the model again."
        )
    return Weights(intercept, biases, factors)


def write_weights(path: str | os.PathLike[str], weights: Weights) -> None:
    """For libFM's `-load_model`. Numbers have the digits that restore a float32, where libFM writes six."""
    with replacing(path) as file:
        for heading, values in zip((_INTERCEPT, _BIASES, _FACTORS), weights, strict=True):
            if values is not None:
                file.write(f"{heading}\n".encode())
                _write_rows(file, np.array(values, np.float32, ndmin=1))


def _uncommented(lines: Lines) -> Lines:
    if lines.text.str.contains("#", literal=True).any():
        lines = lines.holding(lines.text.str.replace(r"\s*#.*", ""))
    return lines.filled()


def _rows(lines: Lines) -> tuple[Matrix, Floats]:
    words, counts = lines.words()
    is_target = np.zeros(len(words), bool)
    is_target[firsts(counts)] = True
    targets = words.where(is_target).real("a target")
    ids, amounts = words.where(~is_target).fields(":", 2, f"is not id:value. {_FORM}")
    index, values = ids.whole("a feature's id"), amounts.real("a feature's value")

    row = np.repeat(np.arange(len(lines)), counts - 1)
    keys = row << 31 | index
    if (np.diff(keys) <= 0).any():  # ids usually rise along a line, which spares the sort
        ids.require(pl.Series(keys).is_first_distinct(), "is an id twice in this line. Give it one value.")
    kept = values != 0
    width = int(index.max(initial=-1)) + 1  # as in libFM, an id with the value 0 counts
    return Matrix.of(np.bincount(row[kept], minlength=len(lines)), index[kept], values[kept], width), targets


def _sections(lines: Lines) -> dict[str, Lines]:
    """The lines below each heading of a saved model."""
    is_heading = lines.text.str.starts_with("#")
    headings = lines.where(is_heading)
    if _FACTORS not in headings.text:
        raise InputError(f"{lines.origin}: has no line {_FACTORS!r}. Give a file that -save_model wrote.")
    known = headings.text.is_in([_INTERCEPT, _BIASES, _FACTORS]) & headings.text.is_first_distinct()
    headings.require(known, "is an unknown or repeated heading. Give a file that -save_model wrote.")
    starts = is_heading.arg_true().to_list()
    above = lines[: starts[0]]
    above.require(above.text == "", "is above the first heading. Give a file that -save_model wrote.")
    ends = [*starts[1:], len(lines)]
    return {lines.text[start]: lines[start + 1 : end] for start, end in zip(starts, ends, strict=True)}


def _write_rows(file: IO[bytes], values: Floats) -> None:
    if not values.size:
        file.write(b"\n" * len(values))
        return
    for part in pl.from_numpy(values.reshape(len(values), -1), orient="row").iter_slices(100_000):
        file.write(part.write_csv(include_header=False, separator=" ").encode())
