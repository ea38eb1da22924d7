"""Learn a small decision tree from a table and export it as code, SQL, rules or diagrams."""
