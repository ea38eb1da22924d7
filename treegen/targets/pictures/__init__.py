"""The tree as a diagram."""
