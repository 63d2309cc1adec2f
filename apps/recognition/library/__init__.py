"""Tagging a whole folder: its job, its table, and what is made of it."""
