"""Several candidates, the trend and the content comparison: each a plain value, as a report is."""
