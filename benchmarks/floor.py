"""The least that Django can do to save a grade and deal a card: a session, CSRF, one insert and one indexed claim.

Run as a module it fills its database; gunicorn then serves it.
"""

import os
from pathlib import Path
from typing import Any

import dj_database_url
import django
from django.conf import settings
from django.contrib import auth
from django.core.management import call_command
from django.core.wsgi import get_wsgi_application
from django.db import connection, models, transaction
from django.http import HttpRequest, HttpResponse
from django.middleware.csrf import get_token
from django.urls import path
from django.utils.html import format_html

from benchmarks.data import DOCUMENT_BYTES

CARDS = 100_000
PAGE = '<p>{}</p><form method="post"><input type="hidden" name="csrfmiddlewaretoken" value="{}"></form>'


def _database() -> dict[str, Any]:
    if url := os.environ["DATABASE_URL"]:
        return dict(dj_database_url.parse(url))
    return {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": Path(os.environ["WORKBENCH_HOME"]) / "floor.sqlite3",
        "OPTIONS": {"transaction_mode": "IMMEDIATE", "init_command": "PRAGMA journal_mode=WAL"},
    }


settings.configure(
    ALLOWED_HOSTS=["127.0.0.1"],
    DATABASES={"default": _database() | {"CONN_MAX_AGE": None}},
    INSTALLED_APPS=[f"django.contrib.{name}" for name in ("auth", "contenttypes", "sessions")],
    MIDDLEWARE=[
        "django.contrib.sessions.middleware.SessionMiddleware",
        "django.middleware.csrf.CsrfViewMiddleware",
        "django.contrib.auth.middleware.AuthenticationMiddleware",
    ],
    ROOT_URLCONF=__name__,
    SECRET_KEY="benchmark",
)
django.setup()


class Card(models.Model):
    text = models.TextField()
    dealt = models.BooleanField(default=False)

    class Meta:
        app_label = "floor"
        indexes = [models.Index(fields=["id"], condition=models.Q(dealt=False), name="cards_to_deal")]


class Mark(models.Model):
    reviewer = models.IntegerField()
    grade = models.IntegerField()

    class Meta:
        app_label = "floor"


def sign_in(request: HttpRequest) -> HttpResponse:
    auth.login(request, auth.get_user_model().objects.get())
    return HttpResponse(format_html(PAGE, "", get_token(request)))


def judge(request: HttpRequest) -> HttpResponse:
    reviewer, cards = request.user.pk, Card._default_manager
    with transaction.atomic():
        Mark._default_manager.create(reviewer=reviewer, grade=request.POST["grade"])
        card = cards.select_for_update(skip_locked=True).filter(dealt=False).order_by("id")[0]
        cards.filter(pk=card.pk).update(dealt=True)
    return HttpResponse(format_html(PAGE, card.text, get_token(request)))


def fill() -> None:
    call_command("migrate", verbosity=0)
    with connection.schema_editor() as editor:
        for model in (Card, Mark):
            editor.create_model(model)
    auth.get_user_model().objects.create(username="ann")
    Card._default_manager.bulk_create((Card(text="word " * (DOCUMENT_BYTES // 5)) for _ in range(CARDS)), 2000)
    if connection.vendor == "postgresql":  # With statistics SQLite would leave the index, and slow with every claim.
        connection.cursor().execute("ANALYZE")


urlpatterns = [path("accounts/login/", sign_in), path("judge/", judge)]
application = get_wsgi_application()

if __name__ == "__main__":
    fill()
