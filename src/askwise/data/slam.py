"""Duolingo's release for the 2018 shared task on second language acquisition (Settles et al. 2018)."""

import os
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import polars as pl

from askwise.data.lines import Lines, firsts, read_blocks, read_lines
from askwise.data.table import load_table
from askwise.errors import InputError, quoted

_HEADER = "user", "countries", "days", "client", "session", "format", "time"
_TOKEN = "token_id", "token", "part_of_speech", "morphology", "dependency", "head"
_LEADING = (
    "person",
    "item",
    "correct",
    "countries",
    "days",
    "client",
    "session",
    "format",
    "seconds",
    "token_id",
)
_HEADER_FORM = f"is not an exercise's header. Write '# {' '.join(f'{name}:...' for name in _HEADER)}'."
_TOKEN_FORM = "is not a token. Give its id, text, part of speech, morphology, dependency, head and any label."
_FLAT = {"user": "user_id", "countries": "country"}  # the headers of a flattened CSV, where they differ


def read_slam(path: str | os.PathLike[str], key: str | os.PathLike[str] | None = None) -> pl.DataFrame:
    """One row per token of a Duolingo SLAM file, in the file's order.

    Parameters
    ----------
    path
        A .train, .dev or .test file, or a flattened .csv, plain or with gzip.
    key
        The .key file that holds the labels of a .dev or .test file.

    Returns
    -------
    `person`, `item` (the token in lower case), `correct` (null where there is no label), and the context.
    """
    flat = Path(path).name.lower().endswith((".csv", ".csv.gz"))
    frame = _read_flat(path) if flat else _read_release(path)
    if key is not None:
        ids = Lines(str(path), frame["token_id"], frame["line"].to_numpy())
        frame = frame.with_columns(correct=_from_key(key, ids))
    return frame.select(*_LEADING, pl.exclude(*_LEADING, "line"))


def _read_release(path: str | os.PathLike[str]) -> pl.DataFrame:
    parts = []
    for block in read_blocks(path, advice="Unpack the release, and name a .train, .dev or .test file."):
        lines = block.filled()
        is_note, is_prompt = lines.text.str.starts_with("#"), lines.text.str.starts_with("# prompt:")
        headers, prompts = lines.where(is_note & ~is_prompt), lines.where(is_prompt)
        parts.append((_tokens(lines.where(~is_note)), _headers(headers), _prompts(prompts)))
    tokens, exercises, prompted = (pl.concat(frames) for frames in zip(*parts, strict=True))
    if tokens.is_empty():
        raise InputError(f"{path}: has no tokens. Name a .train, .dev or .test file of the release.")

    # An exercise is an unbroken run of lines. Else a lost header would give tokens to the wrong person.
    line = tokens["line"]
    ids, opens = Lines(str(path), tokens["token_id"], line.to_numpy()), line.diff().fill_null(0) != 1
    headed = (line - 1).is_in(exercises["line"].implode())
    ids.require(~opens | headed, "belongs to no exercise. Put its '# user:...' line right above it.")
    known = tokens["correct"].is_not_null()
    ids.require(opens | (known == known.shift()), "has not as many fields as the token above. Give it those.")
    exercises = exercises.join(prompted, "line", "left", maintain_order="left")
    return tokens.hstack(exercises.drop("line")[exercises["line"].search_sorted(line) - 1])


def _tokens(lines: Lines) -> pl.DataFrame:
    words, counts = lines.words()
    labelled = counts == len(_TOKEN) + 1
    lines.require(labelled | (counts == len(_TOKEN)), _TOKEN_FORM)
    starts = firsts(counts)
    fields = {name: words[starts + k] for k, name in enumerate(_TOKEN)}
    correct = pl.repeat(None, len(lines), dtype=pl.Int8, eager=True)
    correct.scatter(np.flatnonzero(labelled), _correct(words[starts[labelled] + len(_TOKEN)]))
    frame = pl.DataFrame({name: field.text for name, field in fields.items() if name != "token"})
    return frame.with_columns(
        item=fields["token"].text.str.to_lowercase(),
        head=fields["head"].whole("the position of a head"),
        correct=correct,
        line=lines.numbers,
    )


def _headers(lines: Lines) -> pl.DataFrame:
    fields = {}
    for name, field in zip(_HEADER, lines.fields(None, len(_HEADER) + 1, _HEADER_FORM)[1:], strict=True):
        field.require(field.text.str.starts_with(f"{name}:"), _HEADER_FORM)
        fields[name] = field.holding(field.text.str.strip_prefix(f"{name}:"))
    return _exercises(fields)


def _prompts(lines: Lines) -> pl.DataFrame:
    """Each under the line of its header, which comes next."""
    return pl.DataFrame({"line": lines.numbers + 1, "prompt": lines.text.str.strip_prefix("# prompt:")})


def _exercises(fields: Mapping[str, Lines]) -> pl.DataFrame:
    user, time = fields["user"], fields["time"]
    user.require(user.text != "", "is not a person. Give the user's id.")
    seconds = time.holding(time.text.replace(["null", ""], "-1")).real("a time")
    frame = pl.DataFrame({name: fields[name].text for name in ("countries", "client", "session", "format")})
    return frame.with_columns(
        person=user.text,
        days=fields["days"].real("a number of days"),
        seconds=pl.Series(seconds).set(pl.Series(seconds < 0), None),  # negative times are faults of the log
        line=time.numbers,
    )


def _correct(labels: Lines) -> pl.Series:
    values = labels.text.cast(pl.Float32, strict=False)
    labels.require(values.is_in([0.0, 1.0]), "is not a label. Use 1 for a mistake, and otherwise 0.")
    return (values == 0).cast(pl.Int8)


def _from_key(key: str | os.PathLike[str], wanted: Lines) -> pl.Series:
    ids, labels = read_lines(key).filled().fields(None, 2, "is not a token's id and label. Name a .key file.")
    ids.require(ids.text.is_first_distinct(), "has a label already. Keep one line for each token.")
    known = pl.DataFrame({"id": ids.text, "correct": _correct(labels)})
    correct = wanted.text.to_frame("id").join(known, "id", "left", maintain_order="left")["correct"]
    wanted.require(correct.is_not_null(), f"has no label in {key}. Name the key that goes with this file.")
    return correct


def _read_flat(path: str | os.PathLike[str]) -> pl.DataFrame:
    table = load_table(path)
    columns = {
        name.lower(): Lines(table.origin, table.column(at).fill_null("").str.strip_chars(), table.rows)
        for at, name in enumerate(table.names)
    }
    needed = [*(_FLAT.get(name, name) for name in _HEADER), "token", "label", "session_id", "task_token_id"]
    if lacking := [name for name in needed if name not in columns]:
        raise table.error(f"lacks {quoted(lacking, 11)}. Add those columns, or read it with askwise.read.")
    position = pl.Series(columns["task_token_id"].whole("the position of a token"))
    return _exercises({name: columns[_FLAT.get(name, name)] for name in _HEADER}).with_columns(
        item=columns["token"].text.str.to_lowercase(),
        correct=_correct(columns["label"]),
        token_id=columns["session_id"].text + position.cast(pl.String).str.zfill(2),
        **{name: columns[name].text for name in ("previous", "following") if name in columns},
    )
