"""One spelling for a group's key, whichever program or type it comes from."""

import re
import unicodedata

_MIDNIGHT = r"[ T]00:00:00(?:\.0+)?"


def spelled_alike(keys: list[str]) -> list[str]:
    """True is true, 1.0 is 1, and a date has no midnight. Most lists have none of these, which is soon seen."""
    joined = "\0".join(keys) + "\0"
    if not unicodedata.is_normalized("NFC", joined):  # é can be written in two ways
        keys = [unicodedata.normalize("NFC", key) for key in keys]
    has_blanks = " " in joined or not joined.replace("\0", "").isprintable()
    has_words = any(mark in joined for mark in "TF") and re.search("[TF][rRaA]|T00", joined)
    return list(map(_spelling, keys)) if has_blanks or has_words or re.search(r"\.0+\0", joined) else keys


def _spelling(key: str) -> str:
    if key[:1].isalpha() and len(key) > 5 and not key[-1].isspace():  # most keys
        return key
    key = (key.strip()[1:-1] if re.fullmatch(r' +".*" *', key) else key).strip()  # Arrow keeps quotes after a space
    if key.lower() in ("true", "false"):
        return key.lower()
    found = re.fullmatch(rf"(\d{{4}}-\d\d-\d\d){_MIDNIGHT}|(-?\d+|[-\d]{{10}} [:\d]{{8}})\.0+", key)
    return found[1] or found[2] if found else key
