"""Candidate generation: the expressions of a text that may have a sense."""
