"""A tree to a flat, language-neutral program."""
