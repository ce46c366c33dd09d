"""The check that a load balancer or container runtime polls."""

from django.db import Error, connection
from django.http import HttpRequest, HttpResponse

from workbench.accounts.access import public


@public
def healthz(request: HttpRequest) -> HttpResponse:
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except Error:
        return HttpResponse("the database does not answer\n", content_type="text/plain", status=503)
    return HttpResponse("ok\n", content_type="text/plain")
