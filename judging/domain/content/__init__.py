"""What a result leads to, and the text that a grade belongs to."""
