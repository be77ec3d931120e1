"""Parse student codes, and derive each student's homework seed and settings."""

import hashlib
import unicodedata
from collections import defaultdict
from dataclasses import dataclass

from .settings import DescentSettings

MAX_CODE_COUNT = 500
MAX_CODE_LENGTH = 100


def homework_seed(code: str) -> int:
    """Return the homework seed for a student code.

    The mapping must never change, because distributed homework sheets depend on it.

    Parameters
    ----------
    code : str
        Student code. Letter case, and leading, trailing or repeated whitespace, are ignored.

    Returns
    -------
    int
        Seed from 0 to 999,999.
    """
    if not isinstance(code, str):
        raise ValueError(f"code must be text, not {type(code).__name__}.")
    digest = hashlib.sha256(_canonicalise_code(code).encode(errors="surrogatepass")).digest()
    return int.from_bytes(digest[:8]) % 1_000_000


def get_alternative_train_size(settings: DescentSettings) -> int:
    """Return the second `n_train` that the homework asks about."""
    return 5 * (settings.n_train // 10) or 10


def get_alternative_noise_levels(settings: DescentSettings) -> list[float]:
    """Return the two other noise levels that the homework asks about, in ascending order."""
    return [noise for noise in (0.0, 0.5, 1.0) if noise != settings.noise][:2]


@dataclass(frozen=True)
class Roster:
    codes: list[str]  # Unique codes, spelled as in their first occurrence.
    duplicates: list[str]
    seed_collisions: list[list[str]]


def parse_roster(text: str) -> Roster:
    """Parse one code per line, ignoring blank lines, extra whitespace and letter case."""
    spellings = defaultdict(list)
    for line_number, line in enumerate(text.splitlines(), 1):
        code = _normalise_whitespace(line)
        if len(code) > MAX_CODE_LENGTH:
            raise ValueError(
                f"Code {line_number} has {len(code):,} characters, "
                f"and a code may have {MAX_CODE_LENGTH}. Put one code on each line."
            )
        if code:
            spellings[_canonicalise_code(code)].append(code)
        if len(spellings) > MAX_CODE_COUNT:
            raise ValueError(
                f"There are more than {MAX_CODE_COUNT} codes. "
                f"Split the list at code {line_number}: a code gets the same link on any sheet."
            )
    codes_by_seed = defaultdict(list)
    for first, *_ in spellings.values():
        codes_by_seed[homework_seed(first)].append(first)
    return Roster(
        codes=[first for first, *_ in spellings.values()],
        duplicates=[first for first, *duplicates in spellings.values() if duplicates],
        seed_collisions=[codes for codes in codes_by_seed.values() if len(codes) > 1],
    )


def _normalise_whitespace(code: str) -> str:
    # Zero-width spaces are common in pasted text.
    zero_width_characters = dict.fromkeys([0x200B, 0xFEFF])
    return " ".join(code.translate(zero_width_characters).split())


def _canonicalise_code(code: str) -> str:
    return unicodedata.normalize("NFC", _normalise_whitespace(code)).casefold()
