"""A tree as SQL, for any engine in the dialect table."""
