"""Scheduling, caching and resource limits for experiments."""
