"""Reproductions of the two research papers. The component imports nothing from here."""
