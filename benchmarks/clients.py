"""Reviewers without a browser."""

import json
import re
import secrets
from collections.abc import Iterable
from http.client import HTTPConnection
from typing import Self
from urllib.parse import urlencode, urlsplit


class Connection:
    """One connection, kept open if the server allows, with its cookies."""

    def __init__(self, url: str) -> None:
        self.cookies: dict[str, str] = {}
        self.connect(url)

    def connect(self, url: str) -> None:
        self.http = HTTPConnection(urlsplit(url).netloc, timeout=120)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.http.close()

    def fetch(self, path: str, form: dict[str, object] | None = None) -> str:
        headers = {"Cookie": "; ".join(f"{name}={value}" for name, value in self.cookies.items())}
        body = None
        if form is not None:
            headers["Content-Type"] = "application/x-www-form-urlencoded"
            body = urlencode(form | {"csrfmiddlewaretoken": self.cookies["csrftoken"]}, doseq=True).encode()
        self.http.request("GET" if form is None else "POST", path, body, headers)
        response = self.http.getresponse()
        text = response.read().decode()
        if response.status != 200:
            raise RuntimeError(f"{path} answered {response.status}")
        for cookie in response.headers.get_all("Set-Cookie", []):
            name, _, value = cookie.partition(";")[0].partition("=")
            self.cookies[name.strip()] = value
        return text


class FloorClient(Connection):
    def open(self) -> None:
        self.fetch("/accounts/login/")

    def save(self) -> None:
        self.fetch("/judge/", {"grade": 1})


class Client(Connection):
    def __init__(self, url: str, slug: str, session: str) -> None:
        super().__init__(url)
        self.cookies["sessionid"], self.path = session, f"/p/{slug}/judge/"
        self.saved = 0

    def open(self) -> None:
        """Load the judging page, on a new connection: the server drops one that has been idle."""
        self.http.close()
        page = self.fetch(self.path)
        self.user, self.hand = re.findall(r'data-user="(\d+)"', page)[0], keys_in(page)

    def save_by_form(self) -> None:
        self.hand = keys_in(self.fetch(self.path, {"item": self.hand[0], "grade": 1}))
        self.saved += 1

    def save_by_exchange(self) -> None:
        self.hand = self.exchange([{"item": self.hand[0], "grade": 1, "token": secrets.token_hex(8)}], [], 1)
        self.saved += 1

    def exchange(self, saves: Iterable[dict[str, object]], have: list[str], want: int) -> list[str]:
        """Send answers as the page's script does, and return the keys of the cards dealt."""
        form = {"user": self.user, "save": [urlencode(save) for save in saves], "have": " ".join(have), "want": want}
        reply = json.loads(self.fetch(f"{self.path}exchange/", form))
        if reply["refused"]:
            raise RuntimeError(reply["refused"])
        return keys_in("".join(reply["cards"]))


def keys_in(html: str) -> list[str]:
    return re.findall(r'data-key="(\w+)"', html)
