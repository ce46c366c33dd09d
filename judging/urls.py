from django.urls import path

from judging.views import data, disputes, grid, history, home, item, judge, progress, settings, tasks, uploads

urlpatterns = [
    path("", home.home, name="project"),
    path("judge/", judge.judge, name="judge"),
    path("judge/snippets/", judge.snippets, name="snippets"),
    path("judge/exchange/", judge.exchange, name="exchange"),
    path("judge/left/", judge.left, name="left"),
    path("judge/postponed/", judge.postponed, name="postponed"),
    path("judge/grid/", grid.next_grid, name="next-grid"),
    path("judge/grid/<int:task_id>/", grid.grid, name="grid"),
    path("history/", history.history, name="history"),
    path("history/reasons/", history.reasons, name="reasons"),
    path("history/item/<slug:key>/", history.correct, name="correct"),
    path("disputes/", disputes.disputes, name="disputes"),
    path("items/<slug:key>/", item.item, name="item"),
    path("items/<slug:key>/split/", item.split, name="split"),
    path("items/<slug:key>/check/", item.check, name="check"),
    path("tasks/", tasks.tasks, name="tasks"),
    path("tasks/new/", tasks.edit, name="new-task"),
    path("tasks/<int:task_id>/", tasks.edit, name="task"),
    path("tasks/<int:task_id>/retire/", tasks.retire, name="retire-task"),
    path("tasks/<int:task_id>/answers/", tasks.answers, name="known-answers"),
    path("progress/", progress.progress, name="progress"),
    path("progress/agreement/", progress.agreement, name="agreement"),
    path("reviewers/<int:reviewer_id>/", progress.reviewer, name="reviewer"),
    path("data/", data.data, name="data"),
    path("data/pools/<int:pool_id>/", data.toggle_pool, name="toggle-pool"),
    path("data/import/<slug:kind>/", uploads.upload, name="upload"),
    path("data/export/<slug:what>.<slug:format>", data.download, name="export"),
    path("settings/", settings.settings, name="settings"),
]
