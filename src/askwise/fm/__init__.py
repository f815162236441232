"""Factorization machines on bare arrays."""
