"""Inputs as files, for bundles and CI fixtures. Nothing here needs Django or a database."""
