"""Readers that turn WordNet and sense-tagged corpora into inventories and Docs."""
