import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("accounts", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="RankedList",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("request", models.CharField(max_length=32)),
                ("destinations", models.BinaryField()),
            ],
        ),
        migrations.CreateModel(
            name="Destination",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("doc", models.TextField()),
                ("anchor", models.TextField(blank=True)),
                ("by_address", models.BooleanField(default=False)),
                ("url", models.TextField(blank=True)),
                ("title", models.TextField(blank=True)),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.CASCADE, to="accounts.project"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Document",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("digest", models.CharField(max_length=32)),
                ("doc", models.TextField()),
                ("url", models.TextField(blank=True)),
                ("address", models.TextField(blank=True)),
                ("title", models.TextField(blank=True)),
                ("own_title", models.TextField(blank=True)),
                ("fields", models.JSONField(default=dict)),
                ("text", models.TextField(blank=True)),
                ("html", models.TextField(blank=True)),
                ("page_digest", models.CharField(max_length=32)),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.CASCADE, to="accounts.project"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Import",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("kind", models.CharField(max_length=20)),
                ("file_name", models.TextField()),
                ("digest", models.CharField(max_length=64)),
                ("by", models.CharField(blank=True, max_length=150)),
                ("summary", models.TextField(blank=True)),
                ("made", models.JSONField(default=dict)),
                ("withdrawn_at", models.DateTimeField(null=True)),
                ("withdrawn_by", models.CharField(blank=True, max_length=150)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="imports", to="accounts.project"
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Item",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("basis", models.PositiveIntegerField()),
                ("digest", models.CharField(blank=True, max_length=32)),
                ("key", models.CharField(max_length=16)),
                ("current", models.BooleanField(default=False)),
                ("queued", models.BooleanField(default=False)),
                ("needed", models.PositiveSmallIntegerField(default=1)),
                ("is_check", models.BooleanField(default=False)),
                (
                    "state",
                    models.PositiveSmallIntegerField(
                        choices=[(0, "unjudged"), (1, "stale"), (2, "partial"), (3, "disputed"), (4, "settled")],
                        default=0,
                    ),
                ),
                ("grade", models.PositiveSmallIntegerField(null=True)),
                ("highest", models.PositiveSmallIntegerField(null=True)),
                ("wanted", models.PositiveSmallIntegerField(default=1)),
                ("flagged", models.BooleanField(default=False)),
                ("unsure", models.BooleanField(default=False)),
                ("contested", models.BooleanField(default=False)),
                ("ruling_count", models.PositiveIntegerField(default=0)),
                (
                    "destination",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="items",
                        to="judging.destination",
                    ),
                ),
                (
                    "document",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="judging.document",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="items",
                        to="accounts.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Pack",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("number", models.PositiveIntegerField()),
                ("by", models.CharField(blank=True, max_length=150)),
                ("summary", models.TextField()),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="packs", to="accounts.project"
                    ),
                ),
            ],
            options={
                "ordering": ["number"],
            },
        ),
        migrations.CreateModel(
            name="Ranker",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=100)),
                ("kind", models.CharField(max_length=40)),
                ("settings", models.JSONField()),
                ("secret", models.TextField(blank=True)),
                ("by_operator", models.BooleanField(default=False)),
                ("depth", models.PositiveIntegerField(default=20)),
                ("sections", models.BooleanField(default=False)),
                ("per_second", models.FloatField(default=10)),
                ("at_once", models.PositiveSmallIntegerField(default=4)),
                ("every_hours", models.PositiveIntegerField(null=True)),
                ("due_at", models.DateTimeField(null=True)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="rankers", to="accounts.project"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="RawHits",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("query", models.TextField()),
                ("reader", models.JSONField()),
                ("hits", models.JSONField()),
                (
                    "ranked_list",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="raw", to="judging.rankedlist"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Reviewer",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.TextField()),
                ("folded_name", models.TextField()),
                ("set_aside", models.BooleanField(default=False)),
                ("groups", models.JSONField(default=list)),
                ("locales", models.JSONField(default=list)),
                (
                    "member",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="reviewer",
                        to="accounts.member",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="reviewers", to="accounts.project"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Postponement",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "item",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="judging.item"
                    ),
                ),
                (
                    "reviewer",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="postponements",
                        to="judging.reviewer",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Judgment",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("grade", models.PositiveSmallIntegerField(null=True)),
                ("blind_grade", models.PositiveSmallIntegerField(null=True)),
                ("unsure", models.BooleanField(default=False)),
                ("risk", models.BooleanField(default=False)),
                ("reason", models.TextField(blank=True)),
                ("codes", models.CharField(blank=True, max_length=100)),
                ("seconds", models.FloatField(null=True)),
                ("token", models.CharField(blank=True, max_length=40)),
                ("current", models.BooleanField(default=True)),
                (
                    "item",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="judgments", to="judging.item"
                    ),
                ),
                (
                    "source",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="judging.import",
                    ),
                ),
                (
                    "reviewer",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="judgments",
                        to="judging.reviewer",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Exposure",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "item",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="exposures",
                        to="judging.item",
                    ),
                ),
                (
                    "reviewer",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="exposures",
                        to="judging.reviewer",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Claim",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("expires_at", models.DateTimeField()),
                (
                    "item",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="claims", to="judging.item"
                    ),
                ),
                (
                    "reviewer",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="claims",
                        to="judging.reviewer",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Ruling",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("ruling", "ruled"),
                            ("interpretations", "recorded the interpretations"),
                            ("review", "asked for another review"),
                            ("split", "split the task"),
                        ],
                        default="ruling",
                        max_length=20,
                    ),
                ),
                ("grade", models.PositiveSmallIntegerField(null=True)),
                ("risk", models.BooleanField(null=True)),
                ("reason", models.TextField()),
                ("interpretations", models.JSONField(default=list)),
                ("reviews", models.PositiveSmallIntegerField(default=0)),
                ("withdrawn", models.BooleanField(default=False)),
                (
                    "editor",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="rulings", to="judging.reviewer"
                    ),
                ),
                (
                    "item",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="rulings", to="judging.item"
                    ),
                ),
                (
                    "source",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="judging.import",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Run",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("name", models.CharField(max_length=200)),
                ("version", models.PositiveIntegerField()),
                ("settings", models.JSONField(default=dict)),
                ("observed", models.JSONField(default=dict)),
                ("has_urls", models.BooleanField(default=False)),
                ("has_snippets", models.BooleanField(default=False)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="runs", to="accounts.project"
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.AddField(
            model_name="rankedlist",
            name="run",
            field=models.ForeignKey(
                db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name="lists", to="judging.run"
            ),
        ),
        migrations.CreateModel(
            name="Pool",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("depth", models.PositiveIntegerField()),
                ("is_open", models.BooleanField(default=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="pools", to="accounts.project"
                    ),
                ),
                (
                    "baseline",
                    models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name="+", to="judging.run"),
                ),
                ("runs", models.ManyToManyField(related_name="pools", to="judging.run")),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Snapshot",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("name", models.CharField(max_length=100)),
                ("digest", models.CharField(max_length=64)),
                ("size", models.PositiveIntegerField()),
                ("is_of_hits", models.BooleanField(default=False)),
                ("field_names", models.JSONField(default=list)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="snapshots", to="accounts.project"
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.AddField(
            model_name="run",
            name="snapshot",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.CASCADE, related_name="runs", to="judging.snapshot"
            ),
        ),
        migrations.CreateModel(
            name="Entry",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("doc", models.TextField()),
                (
                    "document",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="entries", to="judging.document"
                    ),
                ),
                (
                    "snapshot",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="entries",
                        to="judging.snapshot",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Content",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("digest", models.CharField(blank=True, max_length=32)),
                ("held", models.BooleanField()),
                (
                    "destination",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="contents",
                        to="judging.destination",
                    ),
                ),
                (
                    "document",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="judging.document",
                    ),
                ),
                (
                    "snapshot",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="contents",
                        to="judging.snapshot",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="SnapshotSource",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=100)),
                ("kind", models.CharField(max_length=40)),
                ("settings", models.JSONField()),
                ("secret", models.TextField(blank=True)),
                ("by_operator", models.BooleanField(default=False)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="sources", to="accounts.project"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Snippet",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("text", models.TextField()),
                ("key", models.CharField(max_length=16, unique=True)),
                ("checked", models.BooleanField(default=False)),
                ("misleading", models.BooleanField(default=False)),
                (
                    "destination",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="judging.destination",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="SnippetCheck",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("misleading", models.BooleanField(null=True)),
                ("reason", models.TextField(blank=True)),
                (
                    "reviewer",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="judging.reviewer"
                    ),
                ),
                (
                    "snippet",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="checks", to="judging.snippet"
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Suggestion",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("model", models.CharField(max_length=200)),
                ("grade", models.PositiveSmallIntegerField()),
                ("reason", models.TextField(blank=True)),
                ("withdrawn", models.BooleanField(default=False)),
                (
                    "item",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="suggestions", to="judging.item"
                    ),
                ),
                (
                    "source",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="judging.import",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Task",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("case_id", models.TextField()),
                ("queries", models.JSONField(default=list)),
                ("acceptance", models.TextField(blank=True)),
                ("version", models.TextField(blank=True)),
                ("role", models.TextField(blank=True)),
                ("locale", models.TextField(blank=True)),
                ("filters", models.TextField(blank=True)),
                ("groups", models.JSONField(default=list)),
                ("critical", models.BooleanField(default=False)),
                ("holdout", models.BooleanField(default=False)),
                ("volume", models.FloatField(default=0.0)),
                ("excluded", models.JSONField(default=list)),
                ("retired", models.BooleanField(default=False)),
                ("basis", models.PositiveIntegerField(default=0)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="tasks", to="accounts.project"
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="snippet",
            name="task",
            field=models.ForeignKey(
                db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name="snippets", to="judging.task"
            ),
        ),
        migrations.AddField(
            model_name="rankedlist",
            name="task",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="judging.task",
            ),
        ),
        migrations.CreateModel(
            name="KnownAnswer",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("by", models.CharField(max_length=150)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "destination",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="judging.destination",
                    ),
                ),
                (
                    "task",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="known_answers", to="judging.task"
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="item",
            name="task",
            field=models.ForeignKey(
                db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name="items", to="judging.task"
            ),
        ),
        migrations.CreateModel(
            name="Finished",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "reviewer",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="judging.reviewer",
                    ),
                ),
                (
                    "task",
                    models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name="+", to="judging.task"),
                ),
            ],
        ),
        migrations.CreateModel(
            name="TaskVersion",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("basis", models.PositiveIntegerField()),
                ("retired", models.BooleanField()),
                ("details", models.JSONField()),
                (
                    "pack",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="changes", to="judging.pack"
                    ),
                ),
                (
                    "task",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="versions", to="judging.task"
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Trial",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="trials", to="accounts.project"
                    ),
                ),
                (
                    "ranker",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="trials",
                        to="judging.ranker",
                    ),
                ),
                ("runs", models.ManyToManyField(related_name="trials", to="judging.run")),
            ],
        ),
        migrations.AddConstraint(
            model_name="destination",
            constraint=models.UniqueConstraint(fields=("project", "doc", "anchor"), name="one_destination"),
        ),
        migrations.AddConstraint(
            model_name="document",
            constraint=models.UniqueConstraint(fields=("project", "digest"), name="document_stored_once"),
        ),
        migrations.AddConstraint(
            model_name="pack",
            constraint=models.UniqueConstraint(fields=("project", "number"), name="one_pack_per_number"),
        ),
        migrations.AddConstraint(
            model_name="ranker",
            constraint=models.UniqueConstraint(fields=("project", "name"), name="one_ranker_per_name"),
        ),
        migrations.AddConstraint(
            model_name="reviewer",
            constraint=models.UniqueConstraint(fields=("project", "folded_name"), name="one_reviewer_per_name"),
        ),
        migrations.AddConstraint(
            model_name="postponement",
            constraint=models.UniqueConstraint(fields=("reviewer", "item"), name="one_postponement_each"),
        ),
        migrations.AddConstraint(
            model_name="judgment",
            constraint=models.UniqueConstraint(
                condition=models.Q(("current", True)), fields=("reviewer", "item"), name="one_say_each"
            ),
        ),
        migrations.AddConstraint(
            model_name="judgment",
            constraint=models.UniqueConstraint(
                condition=models.Q(("token", ""), _negated=True),
                fields=("reviewer", "item", "token"),
                name="saved_once",
            ),
        ),
        migrations.AddConstraint(
            model_name="judgment",
            constraint=models.CheckConstraint(
                condition=models.Q(("unsure", False), ("grade", None), _connector="OR"), name="unsure_is_no_grade"
            ),
        ),
        migrations.AddConstraint(
            model_name="exposure",
            constraint=models.UniqueConstraint(fields=("reviewer", "item"), name="one_exposure_each"),
        ),
        migrations.AddConstraint(
            model_name="claim",
            constraint=models.UniqueConstraint(fields=("reviewer", "item"), name="one_claim_each"),
        ),
        migrations.AddConstraint(
            model_name="ruling",
            constraint=models.CheckConstraint(
                condition=models.Q(("reason", ""), _negated=True), name="rulings_have_reasons"
            ),
        ),
        migrations.AddConstraint(
            model_name="snapshot",
            constraint=models.UniqueConstraint(fields=("project", "name"), name="one_snapshot_per_name"),
        ),
        migrations.AddConstraint(
            model_name="run",
            constraint=models.UniqueConstraint(fields=("project", "name", "version"), name="one_run_per_version"),
        ),
        migrations.AddConstraint(
            model_name="entry",
            constraint=models.UniqueConstraint(fields=("snapshot", "doc"), name="one_entry_per_id"),
        ),
        migrations.AddConstraint(
            model_name="content",
            constraint=models.UniqueConstraint(fields=("destination", "snapshot"), name="one_content_per_snapshot"),
        ),
        migrations.AddConstraint(
            model_name="snapshotsource",
            constraint=models.UniqueConstraint(fields=("project", "name"), name="one_source_per_name"),
        ),
        migrations.AddIndex(
            model_name="task",
            index=models.Index(fields=["project", "-critical", "id"], name="tasks_in_queue_order"),
        ),
        migrations.AddConstraint(
            model_name="task",
            constraint=models.UniqueConstraint(fields=("project", "case_id"), name="one_task_per_case_id"),
        ),
        migrations.AddConstraint(
            model_name="task",
            constraint=models.CheckConstraint(
                condition=models.Q(("critical", True), ("holdout", True), _negated=True), name="one_mark_per_task"
            ),
        ),
        migrations.AddIndex(
            model_name="snippet",
            index=models.Index(fields=["task", "destination"], name="snippets_of_result"),
        ),
        migrations.AddIndex(
            model_name="snippet",
            index=models.Index(
                condition=models.Q(("checked", False)), fields=["task", "key"], name="snippets_to_check"
            ),
        ),
        migrations.AddIndex(
            model_name="rankedlist",
            index=models.Index(fields=["run", "request"], name="list_by_request"),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(fields=["project", "state", "current"], name="items_by_state"),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(
                condition=models.Q(("queued", True), ("wanted__gt", 0)), fields=["task", "key"], name="queue"
            ),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(
                condition=models.Q(("flagged", True), ("unsure", True), ("contested", True), _connector="OR"),
                fields=["project"],
                name="for_editors",
            ),
        ),
        migrations.AddConstraint(
            model_name="item",
            constraint=models.UniqueConstraint(fields=("task", "destination", "basis", "digest"), name="judged_once"),
        ),
        migrations.AddConstraint(
            model_name="item",
            constraint=models.UniqueConstraint(fields=("key",), name="one_item_per_key"),
        ),
        migrations.AddConstraint(
            model_name="item",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("grade", None), ("state__lte", 1)),
                    models.Q(("grade__isnull", False), ("state__gt", 1)),
                    _connector="OR",
                ),
                name="unjudged_is_not_zero",
            ),
        ),
        migrations.AddConstraint(
            model_name="item",
            constraint=models.CheckConstraint(
                condition=models.Q(("highest", None), ("highest__gt", models.F("grade")), _connector="OR"),
                name="disputes_differ",
            ),
        ),
        migrations.AddConstraint(
            model_name="finished",
            constraint=models.UniqueConstraint(fields=("reviewer", "task"), name="finished_once"),
        ),
    ]
