"""How far each model's suggestions agree with people's grades, and so how far an editor should heed it."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from django.db.models import Count, Exists, F, IntegerField, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Abs, Coalesce, Greatest

from judging.domain.reviewing.agreement import Agreement, Pairs, exact_share, kappa
from judging.models import State, Suggestion
from workbench.accounts.models import Project

AGREED = (State.PARTIAL, State.SETTLED)  # In a dispute the grade in force is only the lowest given.
FEWEST_TO_HEED = 30  # items
WORTH_A_LOOK = 0.3  # A model's weight, times its distance from the grade in force as a share of the scale.
LEANS_BY, FEWEST_TO_LEAN = 0.25, 10  # As for a reviewer.


@dataclass(frozen=True)
class ModelAgreement:
    model: str
    top: int
    table: Pairs  # People's settled grade, then the model's.
    # The same for partly judged items. An editor may yet review those, and a table of any size can give their grades
    # away, so they count towards the weight alone.
    provisional: Pairs = field(default_factory=Counter)

    @property
    def items(self) -> int:
        return self.table.total()

    @property
    def acceptable(self) -> int:
        return min(self.top, 2)

    @cached_property
    def weight(self) -> float:
        """Quadratic kappa, less the two standard errors that a model which only guessed might reach by luck."""
        table = self.table + self.provisional
        if table.total() < FEWEST_TO_HEED:
            return 0.0
        return max((kappa(table, 2) or 0) - 2 / table.total() ** 0.5, 0.0)

    @property
    def least_gap(self) -> int | None:
        """By how many grades it must differ to be worth a second look. None if no difference is."""
        return next((gap for gap in range(1, self.top + 1) if self.weight * gap / self.top >= WORTH_A_LOOK), None)

    def figures(self) -> dict[str, Any]:
        """Every statistic is None until the model and people have graded an item in common."""
        table, grades = self.table, range(self.top + 1)
        binary: Pairs = Counter()
        for (people, model), items in table.items():
            binary[people >= self.acceptable, model >= self.acceptable] += items
        raters = Agreement(self.top, Counter({tuple(enumerate(pair)): items for pair, items in table.items()}))
        leaning = raters.leanings()[1][0] if table else None
        leans = leaning is not None and abs(leaning) >= LEANS_BY and self.items >= FEWEST_TO_LEAN
        return {
            "model": self.model,
            "items": self.items,
            "exact": exact_share(table) if table else None,
            "kappa": kappa(table, 0),
            "kappa_linear": kappa(table, 1),
            "kappa_quadratic": kappa(table, 2),
            "kappa_binary": kappa(binary, 0),
            "acceptable": self.acceptable,
            "alpha": raters.alpha,
            "leaning": leaning,
            "leans": ("high" if leaning > 0 else "low") if leans and leaning else None,
            "confusion": [[table[people, model] for model in grades] for people in grades],
            "weight": self.weight,
            "least_gap": self.least_gap,
        }


def has_suggestions(project: Project) -> bool:
    """The first question spares a database that has none from looking through the project's items."""
    return Suggestion.objects.exists() and Suggestion.objects.filter(item__project=project).exists()


def last_suggestions() -> QuerySet[Suggestion]:
    later = Suggestion.objects.filter(item=OuterRef("item"), model=OuterRef("model"), pk__gt=OuterRef("pk"))
    return Suggestion.objects.filter(~Exists(later))


def model_agreements(project: Project) -> list[ModelAgreement]:
    """One for each model that has suggested a grade, in order of name."""
    if not has_suggestions(project):
        return []
    tables: dict[str, dict[int, Pairs]] = defaultdict(lambda: defaultdict(Counter))
    said = last_suggestions().filter(item__project=project, item__task__retired=False)
    counts = said.values_list("model", "item__state", "item__grade", "grade").annotate(items=Count("*"))
    for model, state, people, grade, items in counts:
        tables[model][state][people, grade] += items
    return [
        ModelAgreement(model, project.top, tables[model][State.SETTLED], tables[model][State.PARTIAL])
        for model in sorted(tables)
    ]


def doubts(heeded: list[ModelAgreement]) -> QuerySet[Suggestion]:
    """The suggestions that are worth a second look at the outer query's item."""
    far = Q(*(Q(model=each.model, gap__gte=each.least_gap) for each in heeded), _connector="OR")
    own = last_suggestions().filter(item=OuterRef("pk"))
    return own.alias(gap=Abs(F("grade") - OuterRef("grade"), output_field=IntegerField())).filter(far)


def strongest_doubt(heeded: list[ModelAgreement]) -> Any:
    """The outer query's item's largest weighted gap. A look-up per model keeps PostgreSQL from compiling the query."""
    own = Suggestion.objects.filter(item=OuterRef("pk")).order_by("-pk").values("grade")
    lasts = ((each.weight, Subquery(own.filter(model=each.model)[:1])) for each in heeded)
    return Greatest(0.0, *(Coalesce(weight * Abs(last - F("grade")), 0.0) for weight, last in lasts))
