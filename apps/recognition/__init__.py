"""Trained models, and using them on new clips."""
