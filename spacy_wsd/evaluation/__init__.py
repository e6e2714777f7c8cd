"""Benchmark reports: F1, baselines, calibration and ablations."""
