"""Pools, items and their states, the blind queue, judgments, disputes and agreement."""
