"""Sense lookup: WordNet's inventory, users' glossaries, and a word's candidate senses."""
