"""The page around a lesson: its menu, controls, figures and footer."""
