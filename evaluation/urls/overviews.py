from django.urls import path

from evaluation.views import overviews

urlpatterns = [
    path("reports/candidates/", overviews.candidates, name="candidates"),
    path("reports/trend/", overviews.trend, name="trend"),
    path("reports/content/", overviews.content, name="content"),
]
