"""Senses on a Doc: token extensions, span labels and their HTML view."""
