"""Issuing API tokens, and finding whose one is."""

import hashlib
import secrets
from contextlib import suppress
from datetime import timedelta

from django.db import OperationalError, connection
from django.db.models import QuerySet
from django.utils import timezone

from workbench.accounts.models import Token, User
from workbench.bulk import prepared
from workbench.database import waiting_at_most
from workbench.errors import Refused

PREFIX = "jwb_"  # So that a secret scanner can know one.
LONGEST_NAME = 100
NOTED_EVERY = timedelta(minutes=1)


def digest_of(secret: str) -> str:
    """The secrets are long and random, so a fast hash is enough."""
    return hashlib.sha256(secret.encode()).hexdigest()


def issue(user: User, name: str) -> str:
    """A new token. It cannot be had again."""
    if not (name := name.strip()) or len(name) > LONGEST_NAME or not name.isprintable():
        raise Refused(f"A token needs a name of up to {LONGEST_NAME} printable characters.")
    if not user.is_active:
        raise Refused(f"The account '{user.username}' is inactive, so its tokens would not work.")
    secret = PREFIX + secrets.token_urlsafe(32)
    user.tokens.create(name=name, digest=digest_of(secret), ending=secret[-4:])
    return secret


def bearer_of(secret: str) -> User | None:
    if not (found := _tokens(digest_of(secret))) or not found[0].user.is_active:
        return None
    token = found[0]
    if not token.used_at or timezone.now() - token.used_at > NOTED_EVERY:
        _note_use(token)
    return token.user


@prepared
def _tokens(digest: str) -> QuerySet[Token]:
    return Token.objects.select_related("user").filter(digest=digest)


def _note_use(token: Token) -> None:
    """A read must not wait behind an import for SQLite's write lock. A later call notes the use instead."""
    row = Token.objects.filter(pk=token.pk)
    if connection.vendor != "sqlite":
        row.update(used_at=timezone.now())
        return
    with waiting_at_most(50), suppress(OperationalError):
        row.update(used_at=timezone.now())
