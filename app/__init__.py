"""The application around `core`. See docs/architecture.md."""
