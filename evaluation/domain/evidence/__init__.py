"""Evidence beside the grades: what logs and observed readers show."""
