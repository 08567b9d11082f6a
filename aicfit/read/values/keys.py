"""One spelling for a group's key, whichever program or type it comes from."""

import re
import unicodedata

_MIDNIGHT = r"[ T]00:00:00(?:\.0+)?"


def spelled_alike(keys: list[str]) -> list[str]:
    """True is true, 1.0 is 1, and a date has no midnight. Most lists have none of these, which one search shows."""
    joined = "\0".join(keys) + "\0"
    if not unicodedata.is_normalized("NFC", joined):  # é can be written in two ways
        keys = [unicodedata.normalize("NFC", key) for key in keys]
    return list(map(_spelling, keys)) if re.search(r"\s|\.0+\0|[TF][rRaA]|T00", joined) else keys


def _spelling(key: str) -> str:
    key = (key.strip()[1:-1] if re.fullmatch(r' +".*" *', key) else key).strip()  # Arrow keeps quotes after a space
    if key.lower() in ("true", "false"):
        return key.lower()
    found = re.fullmatch(rf"(\d{{4}}-\d\d-\d\d){_MIDNIGHT}|(-?\d+|[-\d]{{10}} [:\d]{{8}})\.0+", key)
    return found[1] or found[2] if found else key
