"""Forms and buttons that only some pages have."""
