"""Freezing a corpus."""
