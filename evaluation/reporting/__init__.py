"""From inputs to a report. No Django, so that a report can be made again from files alone."""
