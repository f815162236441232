"""Scores for items, from a forecast. A policy knows nothing of the model behind it."""
