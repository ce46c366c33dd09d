"""Scoring and replaying files, with no database."""
