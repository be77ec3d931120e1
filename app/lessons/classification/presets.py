"""Point edits that the page's presets use."""

from core.plane_edits import FIRST_ADDED_POINT_NUMBER, PlaneEdit

# Adds one point of class 0 at (-0.5, 0.6).
OUTLIER_EDITS = (PlaneEdit(FIRST_ADDED_POINT_NUMBER, -0.5, 0.6, 0),)
