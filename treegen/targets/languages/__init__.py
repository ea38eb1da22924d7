"""Programming languages: what they share, and one spec for each."""
