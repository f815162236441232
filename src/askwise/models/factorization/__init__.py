"""The factorization machine on people, items and what is known about them."""

from askwise.models.factorization.model import Factorization

__all__ = ["Factorization"]
