"""Long measurements. `python -m benchmarks` prints each speed figure beside its baseline."""
