"""Measurements, each side by side with a peer in one run. Run one as `python -m benchmarks.NAME`."""
