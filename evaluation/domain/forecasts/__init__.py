"""What can be known before judging is done: its order, the forecast and the corrected estimate."""
