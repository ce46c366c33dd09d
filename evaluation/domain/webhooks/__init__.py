"""Telling other systems what has changed."""
