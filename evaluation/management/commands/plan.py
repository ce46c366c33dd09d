from typing import Any

from evaluation.domain.changes import PLANNER
from evaluation.domain.forecasts.planning import plan_all
from workbench.command import WorkbenchCommand


class Command(WorkbenchCommand):
    help = "Bring the order of every queue up to date, and stop. Workers do this by themselves."

    def handle(self, **options: Any) -> None:
        PLANNER.run(plan_all)
