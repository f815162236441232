"""Matching a table's ids with those that a model knows."""

import logging

import numpy as np

from askwise.data.ids import Vocabulary
from askwise.data.responses import Responses
from askwise.errors import InputError, counted, quoted
from askwise.numerics.arrays import Ints


def find_ids(rows: Responses, people: Vocabulary, items: Vocabulary) -> tuple[Ints, Ints]:
    """The model's number for each distinct person and item, or −1. Reports the rows that lack one."""
    found = people.find(rows.person.vocabulary.names), items.find(rows.item.vocabulary.names)
    if max(codes.max() for codes in found) < 0:
        raise InputError(
            f"{rows.origin}: the model knows none of these people ({rows.person.vocabulary.examples()}) "
            f"or items ({rows.item.vocabulary.examples()}). Its own are like {people.examples()} "
            f"and {items.examples()}. Check --person and --item, and that this is the right model."
        )
    for codes, ids, role in zip(found, (rows.person, rows.item), ("a person", "an item"), strict=True):
        if codes.min() < 0:
            count, example = int(np.count_nonzero(codes[ids.codes] < 0)), ids.vocabulary.names[codes.argmin()]
            logging.getLogger(__name__).warning(
                f"{rows.origin}: {counted(count, 'row')} of {len(rows):,} with {role} not seen in training, "
                f"such as {quoted([example])}: predicted from the prior, with wider intervals."
            )
    return found
