"""NumPy code that several downloadable scripts share. It imports nothing from `core`."""
