"""The Python side of the browser component: actions, and frames for slider previews."""
