"""Postgres: the pool, the schema, the archive and provenance."""
