"""Signing a decision, and the bundles and fixtures that work without the server."""
