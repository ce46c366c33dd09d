"""Reading the operator's variables. A value that makes no sense stops the start, since a guess could be unsafe."""

import os
import re
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from workbench.errors import Refused

LOOPBACK = ("localhost", "127.0.0.1", "::1")


@dataclass(frozen=True)
class Provider:
    """An OpenID Connect provider, and what it knows this install as."""

    issuer: str
    client_id: str
    client_secret: str = field(repr=False)
    name: str


def choice(name: str, *choices: str, default: str = "") -> str:
    """With no `default`, it is the first choice."""
    if (value := _text(name).lower() or default or choices[0]) not in choices:
        raise Refused(f"{name} is '{_text(name)}', and must be one of: {', '.join(choices)}.")
    return value


def public_url() -> str:
    """Spelled as a browser spells an origin, which is what it is compared with."""
    if not (url := _text("WORKBENCH_URL")):
        return ""
    match = re.fullmatch(r"(https?)://([a-z0-9._-]+|\[[0-9a-f:]+\])(?::([0-9]{1,5}))?/*", url.lower())
    if not match or int(match[3] or 0) > 65535:
        raise Refused(f"WORKBENCH_URL is '{url}', and must look like https://judge.example.org, with no path.")
    scheme, host, port = match.groups()
    return f"{scheme}://{host}" + ("" if port in (None, {"http": "80", "https": "443"}[scheme]) else f":{port}")


def proxies() -> int:
    if not re.fullmatch("[0-9]", number := _text("WORKBENCH_PROXIES") or "0"):
        raise Refused(f"WORKBENCH_PROXIES is '{number}', and must be the number of proxies in front, such as 1.")
    return int(number)


def provider() -> Provider | None:
    issuer, client, secret, name = (
        _text(f"WORKBENCH_OIDC_{part}") for part in ("ISSUER", "CLIENT_ID", "CLIENT_SECRET", "NAME")
    )
    if not (issuer or client or secret):
        return None
    if not (issuer and client):
        raise Refused("single sign-on needs both WORKBENCH_OIDC_ISSUER and WORKBENCH_OIDC_CLIENT_ID.")
    if not is_protected(issuer):
        raise Refused(f"WORKBENCH_OIDC_ISSUER is '{issuer}', and must be an https:// address.")
    return Provider(issuer, client, secret, name or "single sign-on")


def passwords(other_way_in: Provider | None) -> bool:
    wanted = choice("WORKBENCH_PASSWORDS", "on", "off") == "on"
    if not (wanted or other_way_in):
        raise Refused("WORKBENCH_PASSWORDS=off needs WORKBENCH_OIDC_ISSUER, or nobody could sign in.")
    return wanted


def is_protected(url: str) -> bool:
    """Whether what is sent there is encrypted or stays on this machine."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return False
    is_safe = parts.scheme == "https" or (parts.scheme == "http" and parts.hostname in LOOPBACK)
    return is_safe and bool(parts.hostname) and url.isprintable()


def _text(name: str) -> str:
    return os.environ.get(name, "").strip()
