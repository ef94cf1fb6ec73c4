"""Storing runs in SQLite or Postgres, and taking their steps."""
