"""Doing a write once, however often it is sent with the same `Idempotency-Key`.

The receipt is stored in the write's own transaction. So a crash leaves neither, and of two calls that arrive together
the second waits at the receipt's unique index, then finds the first one's reply.
"""

import hashlib
import json
import re
from collections.abc import Callable
from datetime import timedelta

from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from workbench.accounts.models import Receipt, User
from workbench.api.bodies import MULTIPART
from workbench.api.errors import Problem

HEADER = "Idempotency-Key"
KEY = r"^[!-~]{1,255}$"
KEPT_FOR = timedelta(hours=24)


def once(request: HttpRequest, user: User, write: Callable[[], HttpResponse]) -> HttpResponse:
    if (key := request.headers.get(HEADER)) is None:
        return write()
    if not re.fullmatch(KEY, key):
        raise Problem(422, "invalid", f"An {HEADER} is 1 to 255 ASCII characters with no spaces, such as a UUID.")
    fingerprint = _fingerprint(request)
    Receipt.objects.filter(created_at__lt=timezone.now() - KEPT_FOR).delete()
    with transaction.atomic():
        receipt, is_new = user.receipts.get_or_create(key=key, defaults={"fingerprint": fingerprint})
        if is_new:
            response = write()
            if response.status_code >= 500:
                transaction.set_rollback(True)
            else:
                receipt.status, receipt.body = response.status_code, response.content.decode()
                receipt.save(update_fields=["status", "body"])
            return response
    if receipt.fingerprint != fingerprint:
        raise Problem(422, "key_reused", f"This {HEADER} was used for a different request. Use a new one.")
    return HttpResponse(receipt.body, "application/json", receipt.status, headers={"Idempotent-Replayed": "true"})


def _fingerprint(request: HttpRequest) -> str:
    digest = hashlib.sha256(json.dumps([request.method, request.path.rstrip("/"), [*request.GET.lists()]]).encode())
    if request.content_type != MULTIPART:
        digest.update(request.body)
        return digest.hexdigest()
    # A form's boundary is new each time that it is sent, so only its parts count.
    digest.update(json.dumps(sorted(request.POST.lists())).encode())
    for file in request.FILES.getlist("file"):
        for chunk in file.chunks():
            digest.update(chunk)
        file.seek(0)
    return digest.hexdigest()
