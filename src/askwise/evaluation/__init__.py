"""Judging models and policies on answers that they have not seen."""
