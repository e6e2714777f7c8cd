"""Sense models, which compute a logit for each candidate. This level needs no torch."""
