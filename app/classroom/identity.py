"""Visitor IDs, room codes, host keys and student pseudonyms.

A browser stores a random secret in a cookie. The database stores only hashes derived from it.
"""

import hashlib
import hmac
import re
import secrets

# No vowels, so that a code never spells a word, and no letters that resemble digits.
CODE_ALPHABET = "BCDFGHJKMNPQRSTVWXZ"
CODE_LENGTH, HOST_KEY_LENGTH = 5, 15
MAX_CODE_INPUT_LENGTH = 100
# The two lengths (29 and 23) are coprime, so the first 667 students get distinct names.
ADJECTIVES = re.findall(
    r"\w+",
    "Amber Bold Brave Bright Brisk Calm Clever Coral Cosy Eager Fair Gentle Golden Jolly Keen "
    "Kind Lively Lucky Merry Nimble Noble Quick Quiet Sandy Silver Sunny Swift Warm Wise",
)
ANIMALS = re.findall(
    r"\w+",
    "Badger Beaver Crane Dolphin Eagle Falcon Finch Fox Gecko Hare Heron Koala Lark Lynx "
    "Marten Otter Owl Panda Puffin Robin Seal Tiger Wren",
)


def hash_text(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


def generate_room_code() -> str:
    return "".join(secrets.choice(CODE_ALPHABET) for _ in range(CODE_LENGTH))


def normalise_code(text: str) -> str:
    """Return a typed room code or host key in upper case, without spaces or punctuation."""
    return re.sub(r"[\W_]", "", text[:MAX_CODE_INPUT_LENGTH]).upper()


def derive_host_key(browser_secret: str, code: str) -> str:
    """Derive the host key from the room creator's secret, so that the key is never stored."""
    digest = int.from_bytes(hmac.digest(browser_secret.encode(), code.encode(), "sha256"))
    base = len(CODE_ALPHABET)
    return "".join(CODE_ALPHABET[digest // base**n % base] for n in range(HOST_KEY_LENGTH))


def get_student_name(student_number: int) -> str:
    adjective = ADJECTIVES[student_number % len(ADJECTIVES)]
    return f"{adjective} {ANIMALS[student_number % len(ANIMALS)]}"
