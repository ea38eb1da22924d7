"""A tree to text: one small spec per target."""
