"""The steps that build a model."""
