"""Runs generated code and compares its answers with the tree's."""
