"""Factorization machines as scikit-learn estimators."""
