"""Standley's method: choose a sense by the words that fit in its place."""
