"""Text from outside, on its way into the database."""


def storable(text: str) -> str:
    """Without NUL, which PostgreSQL refuses, and with a ? for half of a surrogate pair, which has no UTF-8."""
    return text.replace("\0", "").encode(errors="replace").decode()
