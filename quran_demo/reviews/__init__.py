"""Stored takes, teachers' marks and desks. docs/storage.md describes the files."""
