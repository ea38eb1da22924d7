"""Files, frames and databases to typed columns."""
