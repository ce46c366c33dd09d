"""Several candidates, the trend and the content comparison."""
