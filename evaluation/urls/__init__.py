from django.urls import include, path

from evaluation.views import demo, policy, reports

project = [
    path("reports/", reports.reports, name="reports"),
    path("reports/<int:comparison_id>/", reports.report, name="report"),
    path("reports/<int:comparison_id>/reveal/", reports.reveal, name="reveal"),
    path("policy/", policy.policy, name="policy"),
    path("", include("evaluation.urls.decisions")),
    path("", include("evaluation.urls.overviews")),
]
urlpatterns = [
    path("p/<slug:slug>/", include(project)),
    path("demo/<str:token>/", demo.enter, name="demo"),
]
