"""Taking a file in, whole or not at all, and taking it back."""
