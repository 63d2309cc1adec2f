"""Runs: their options, results and figures."""
