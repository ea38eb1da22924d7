"""Scores a CSV file with the generated module, which needs no library."""

import csv
import sys
from collections import Counter
from pathlib import Path

import penguins

with Path(sys.argv[1]).open(newline="", encoding="utf-8") as file:
    tally = Counter(penguins.predict(row) for row in csv.DictReader(file))
for species, rows in sorted(tally.items()):
    print(species, rows)
