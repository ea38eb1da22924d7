"""The tree as one self-contained HTML page."""
