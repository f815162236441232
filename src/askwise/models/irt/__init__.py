"""Item response models on tables of answers."""

from askwise.models.irt.model import IRT

__all__ = ["IRT"]
