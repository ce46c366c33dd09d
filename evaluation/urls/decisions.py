from django.urls import path

from evaluation.views import decisions

urlpatterns = [
    path("reports/<int:comparison_id>/decide/", decisions.decide, name="decide"),
    path("decisions/", decisions.history, name="decisions"),
    path("decisions/<int:decision_id>/", decisions.decision, name="decision"),
    path("decisions/<int:decision_id>/bundle.zip", decisions.bundle, name="bundle"),
    path("data/runs/<int:run_id>/fixture.zip", decisions.fixture, name="fixture"),
]
