"""Seeded runs and grades for the `report` and `score` rows. A run ranks by the grade plus noise."""

from collections.abc import Iterator

import numpy as np

from benchmarks.data import DEPTH

RUNS, DOCUMENTS, CONSIDERED = 10, 100_000, 200
NAMES = [f"run{n}" for n in range(RUNS)]
# The product's name for each measure, then trec_eval's and ranx's.
MEASURES = {
    "nDCG@10": ("ndcg_cut_10", "ndcg@10"),
    "Success@10": ("success_10", "hit_rate@10"),
    "P@10": ("P_10", "precision@10"),
    "RR": ("recip_rank", "mrr"),
    "R@100": ("recall_100", "recall@100"),
    "AP": ("map", "map"),
}


class Rankings:
    """Each query has 100 grades, for the results that some run ranks highest."""

    def __init__(self, queries: int) -> None:
        chance = np.random.default_rng(3)
        documents = np.array([chance.choice(DOCUMENTS, CONSIDERED, replace=False) for _ in range(queries)])
        grades = chance.choice(3, (queries, CONSIDERED), p=[0.8, 0.12, 0.08])
        orders = [np.argsort(-grades - chance.normal(0, 1.2 - n / 100, grades.shape)) for n in range(RUNS)]
        pooled = np.argsort(np.min([np.argsort(order) for order in orders], axis=0))[:, :DEPTH]
        self.lists = [np.take_along_axis(documents, order[:, :DEPTH], 1) for order in orders]
        self.graded, self.grades = (np.take_along_axis(each, pooled, 1) for each in (documents, grades))

    def qrels(self) -> dict[str, dict[str, int]]:
        rows = enumerate(zip(self.graded.tolist(), self.grades.tolist(), strict=True))
        return {f"t{query}": {f"d{doc}": grade for doc, grade in zip(*row, strict=True)} for query, row in rows}

    def run(self, at: int) -> dict[str, dict[str, float]]:
        rows = enumerate(self.lists[at].tolist())
        return {f"t{query}": {f"d{doc}": (DEPTH - rank) / 7 for rank, doc in enumerate(row)} for query, row in rows}

    def qrels_lines(self) -> Iterator[str]:
        return (f"{query} 0 {doc} {grade}" for query, row in self.qrels().items() for doc, grade in row.items())

    def run_lines(self, at: int) -> Iterator[str]:
        for query, row in self.run(at).items():
            for rank, (doc, score) in enumerate(row.items(), 1):
                yield f"{query} Q0 {doc} {rank} {score:.4f} {NAMES[at]}"
