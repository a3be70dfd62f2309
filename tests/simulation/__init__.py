"""Seeded, random life on two servers, checked against a simple model of who may read what."""
