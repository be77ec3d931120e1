"""The Streamlit layout around a lesson. Every page imports this before any other app package.

A new server runs pages on several threads at once, and imports that start in different modules can
deadlock. With one entry point, one thread imports everything while the others wait on its lock.
"""

from app.classroom.catalog import COURSE

from .page.page import Page

__all__ = ["COURSE", "Page"]
