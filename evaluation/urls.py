from django.urls import include, path

from evaluation.views import (
    corrected,
    decisions,
    demo,
    experiments,
    forecasts,
    health,
    imports,
    overviews,
    policy,
    readers,
    reports,
    task,
    traffic,
    tuning,
    webhooks,
)
from judging.views import progress

project = [
    # Comparisons
    path("reports/", reports.reports, name="reports"),
    path("reports/<int:comparison_id>/", reports.report, name="report"),
    path("reports/<int:comparison_id>/task/", task.task, name="report-task"),
    path("reports/<int:comparison_id>/gaps/", reports.gaps, name="gaps"),
    path("reports/<int:comparison_id>/download/<slug:format>/", reports.download, name="report-download"),
    path("reports/<int:comparison_id>/reveal/", reports.reveal, name="reveal"),
    path("reports/<int:comparison_id>/narrowing/", forecasts.narrowing, name="narrowing"),
    path("reports/<int:comparison_id>/judging/", forecasts.stop_or_resume, name="stop-judging"),
    path("reports/<int:comparison_id>/corrected/", corrected.corrected, name="corrected"),
    path("reports/candidates/", overviews.candidates, name="candidates"),
    path("reports/trend/", overviews.trend, name="trend"),
    path("reports/content/", overviews.content, name="content"),
    path("policy/", policy.policy, name="policy"),
    # Decisions
    path("reports/<int:comparison_id>/decide/", decisions.decide, name="decide"),
    path("decisions/", decisions.history, name="decisions"),
    path("decisions/<int:decision_id>/", decisions.decision, name="decision"),
    path("decisions/<int:decision_id>/bundle.zip", decisions.bundle, name="bundle"),
    path("data/runs/<int:run_id>/fixture.zip", decisions.fixture, name="fixture"),
    # Evidence beside the grades
    path("online/", traffic.online, name="online"),
    path("online/samples/", traffic.samples, name="list-samples"),
    path("decisions/<int:decision_id>/online/", traffic.online, name="decision-online"),
    path("disputes/clicks/", readers.contradictions, name="clicks"),
    path("tasks/<int:task_id>/observations/", readers.observations, name="observations"),
    path("reports/tests/", experiments.experiments, name="experiments"),
    path("reports/tests/<int:experiment_id>/", experiments.experiment, name="experiment"),
    # Webhooks
    path("webhooks/", webhooks.webhooks, name="webhooks"),
    path("webhooks/<int:webhook_id>/", webhooks.change, name="change-webhook"),
    path("webhooks/deliveries/<int:delivery_id>/", webhooks.send_again, name="send-again"),
    # Among the pages of `judging`
    path("rankers/<int:ranker_id>/weights/", tuning.grid, name="tune"),
    path("trials/<int:trial_id>/", tuning.trial, name="trial"),
    path("data/imports/", imports.imports, name="imports"),
    path("tasks/health/", health.health, name="pack-health"),
    path("progress/models/", progress.models, name="model-agreement"),
]

urlpatterns = [
    path("p/<slug:slug>/", include(project)),
    path("demo/<str:token>/", demo.enter, name="demo"),
]
