"""Typed columns to a tree."""
