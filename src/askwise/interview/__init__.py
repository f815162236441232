"""Asking questions: the one step, and an interview of one person."""
