from django.urls import path

from judging.views import snapshots, sources, tasks

urlpatterns = [
    path("data/snapshots/", snapshots.snapshots, name="snapshots"),
    path("data/snapshots/<int:snapshot_id>/", snapshots.snapshot, name="snapshot"),
    path("data/snapshots/<int:snapshot_id>/changes/", snapshots.compare, name="differences"),
    path("data/snapshots/<int:snapshot_id>/<int:document_id>/", snapshots.document, name="document"),
    path("data/sources/new/<slug:source_kind>/", sources.new, name="new-source"),
    path("data/sources/<int:source_id>/", sources.edit, name="source"),
    path("data/sources/<int:source_id>/freeze/", sources.freeze, name="freeze-source"),
    path("tasks/versions/", tasks.versions, name="versions"),
]
