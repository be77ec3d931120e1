"""Read the scripts, style sheets and icon in `app/frontend`."""

from pathlib import Path

FRONTEND_DIRECTORY = Path(__file__).parents[2] / "frontend"


def read_asset(file_name: str) -> str:
    return (FRONTEND_DIRECTORY / file_name).read_text("utf-8")
