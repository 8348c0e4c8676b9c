"""Measurements, side by side with peers. Run one as `python -m benchmarks.NAME`."""
