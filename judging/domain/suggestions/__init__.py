"""Asking a model for grades, which are never reviews."""
