"""Exporting a fixture, for a CI job that has no server."""

import json

import numpy as np

from evaluation.domain.cause_inputs import with_context
from evaluation.domain.decisions.history import history_of, standing_from, stored_with_content
from evaluation.domain.gathering import catch_up, gather
from evaluation.domain.policies import current_rules
from evaluation.portable.fixture import Fixture
from evaluation.portable.stored import ITEM, STATE_NAMES, Stored
from evaluation.portable.tables import Row
from judging.domain.content.destinations import Resolver
from judging.domain.exports import exported_corpus
from judging.domain.tasks.packs import current_tasks, pack_number
from judging.models import Run
from workbench.accounts import audit
from workbench.database import one_moment
from workbench.errors import Refused


def fixture_files(baseline: Run, *, corpus: bool = False) -> dict[str, bytes]:
    """The current pack, grades and policy with this baseline. Of the holdout there is only its count."""
    project, snapshot = baseline.project, baseline.snapshot
    if corpus and not snapshot:
        raise Refused(exported_corpus.NO_SNAPSHOT)
    catch_up(project, snapshot)
    with one_moment():
        project.refresh_from_db()
        tasks = current_tasks(project)
        shown = np.array([not task.holdout for task in tasks], bool)
        if not shown.any():
            raise Refused("A fixture needs a task that is not a holdout. Import a pack, or take a holdout mark off.")
        inputs = with_context(gather(project, tasks, [baseline]), project, tasks, [baseline]).only(shown)
        stored, documents = stored_with_content(inputs, project, snapshot), _documents(baseline)
        _keep_what_was_said(stored, baseline, {row["doc"] for row in documents if row["held"]})
        about = {
            "project": project.slug,
            "top": project.top,
            "pack": pack_number(project),
            "policy": project.policies.count() or 1,  # The first comparison would store the defaults as version 1.
            "snapshot": {"name": snapshot.name, "digest": snapshot.digest} if snapshot else None,
            "baseline": {"name": str(baseline), "settings": json.loads(json.dumps(baseline.settings, sort_keys=True))},
            "holdout_tasks": int((~shown).sum()),
            **{name: getattr(project, name) for name in ("ignore_anchors", "equivalent_urls", "shown_fields")},
        }
        fixture = Fixture(about, current_rules(project), stored, documents)
        files = fixture.files(list(exported_corpus.documents(snapshot)) if corpus and snapshot else None)
    audit.note_export(project, f"a fixture with the baseline '{baseline}'" + ", and its corpus" * corpus)
    return files


def _keep_what_was_said(stored: Stored, baseline: Run, held: set[str]) -> None:
    """Leave out what is merely pooled. Add what pooling would find stale or flagged, should a candidate return it."""
    earlier = history_of(baseline.project, baseline.snapshot, only_stale=True)
    tasks = {task.case_id for task in stored.tasks}
    for key in earlier.keys():  # noqa: SIM118
        if key[0] in tasks and key not in stored.items:
            found, (task, doc, anchor) = standing_from(earlier, key, 1), key
            row = ITEM.row(task=task, doc=doc, anchor=anchor, state=STATE_NAMES[found.state], flagged=found.flagged)
            stored.items[key] = row | {"held": not baseline.snapshot or doc in held}
    kept = {key: row for key, row in stored.items.items() if row["state"] != "unjudged" or row["flagged"]}
    # Only a grade has content, so a row is the same whether or not its item has been pooled.
    ungraded = {"content": "", "gone": False}
    stored.items = {key: row | {"reviews": 1} | (ungraded if row["grade"] is None else {}) for key, row in kept.items()}


def _documents(baseline: Run) -> list[Row]:
    resolver = Resolver(baseline.project, baseline.snapshot)
    here = set(resolver.here())
    addresses = {address for address, _ in here}
    elsewhere = {(address, doc) for address, doc in resolver.elsewhere() if address and address not in addresses}
    return [{"doc": doc, "address": address, "held": (address, doc) in here} for address, doc in here | elsewhere]
