"""Experiments map settings to results. Only this layer uses the cache."""
