"""Adapt a trained model to rare senses and to queries, headlines and chat."""
