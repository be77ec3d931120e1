"""Sessions, scheduling and caching for concurrent page runs. Lessons don't import this."""
