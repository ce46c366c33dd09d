from django.urls import path

from judging.views import snapshots

urlpatterns = [
    path("data/snapshots/", snapshots.snapshots, name="snapshots"),
]
