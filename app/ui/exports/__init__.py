"""Download buttons and image export."""
