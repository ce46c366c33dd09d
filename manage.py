#!/usr/bin/env python
"""The `workbench` command, for a checkout."""

from workbench.cli import main

if __name__ == "__main__":
    main()
