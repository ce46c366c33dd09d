"""Packs, and drawing tasks from logs."""
