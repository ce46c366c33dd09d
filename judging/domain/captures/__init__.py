"""Asking rankers for runs."""
