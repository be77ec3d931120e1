"""Model fitting as plain array functions."""
