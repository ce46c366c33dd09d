from django.urls import include, path

from workbench.health import healthz

urlpatterns = [
    path("healthz", healthz, name="healthz"),
    path("api/v1/", include("workbench.api.entry")),
    path("", include("workbench.accounts.urls")),
    path("p/<slug:slug>/jobs/", include("workbench.jobs.views")),
    path("p/<slug:slug>/", include("judging.urls")),
    path("", include("evaluation.urls")),
]
