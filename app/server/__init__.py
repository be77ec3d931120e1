"""Middleware and startup for the HTTP server."""
