"""What several lessons share. A lesson imports this package, and no sibling."""
