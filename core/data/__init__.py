"""Data sets: random samples, true functions and feature maps."""
