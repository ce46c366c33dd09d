"""Storing runs."""
