from typing import Any

from evaluation.domain.webhooks.delivering import notify
from workbench.command import WorkbenchCommand


class Command(WorkbenchCommand):
    help = "Send the webhooks that are due, and stop. Workers do this by themselves."

    def handle(self, **options: Any) -> None:
        notify()
