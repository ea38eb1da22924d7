"""Scores a table inside SQLite with the generated query."""

import csv
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

query = Path(sys.argv[2]).read_text(encoding="utf-8")
with Path(sys.argv[1]).open(newline="", encoding="utf-8") as file:
    _header, *rows = csv.reader(file)

with closing(sqlite3.connect(":memory:")) as database:
    database.execute(
        "CREATE TABLE penguins (island TEXT, bill_length_mm REAL, bill_depth_mm REAL,"
        " flipper_length_mm REAL, body_mass_g REAL, sex TEXT, species TEXT)"
    )
    database.executemany(
        "INSERT INTO penguins VALUES (?, ?, ?, ?, ?, ?, ?)",
        ([cell or None for cell in row] for row in rows),
    )
    database.execute(f"CREATE VIEW scored AS {query}")
    tally = "SELECT prediction, COUNT(*) FROM scored GROUP BY prediction ORDER BY prediction"
    for species, count in database.execute(tally):
        print(species, count)
