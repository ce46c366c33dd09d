"""A table of results, gathered into ranked lists."""

from dataclasses import dataclass, field

from judging.formats.cells import quote, read_rank
from judging.formats.records import Hit, ListRecord, clean_query
from judging.formats.source import Source
from judging.formats.tables import Table
from workbench.errors import BadFile


@dataclass(slots=True)
class _List:
    """`ranks` and `lines` run beside the record's hits, in file order."""

    record: ListRecord
    ranks: list[str] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)
    no_results_line: int = 0

    def __str__(self) -> str:
        return f"the list for {quote(self.record.query or self.record.case_id)}"


def read_lists(source: Source, table: Table) -> list[ListRecord]:
    lists: dict[tuple[str, str], _List] = {}
    as_written: dict[tuple[str, str], _List] = {}
    for line, cells, _ in table.rows:
        get = cells.get
        request = get("task", ""), get("query", "")
        if (ranked := as_written.get(request)) is None:
            case_id, query = str(request[0]), clean_query(request[1])
            if not case_id and not query:
                raise BadFile("the row names no query or task. Repeat it on each of its rows.", line)
            ranked = lists.setdefault((case_id, query), _List(ListRecord(line, query, case_id, [])))
            as_written[request] = ranked
        hit = Hit(
            str(get("doc", "")),
            str(get("url", "")),
            str(get("anchor", "")),
            str(get("title", "")),
            str(get("snippet", "")),
        )
        if hit.doc or hit.url:
            ranked.record.hits.append(hit)
            ranked.ranks.append(get("rank", ""))
            ranked.lines.append(line)
        elif any(hit) or (get("rank") and read_rank(cells["rank"], line) > 1):
            raise BadFile("the result has no doc or url. Add it; for no results, give the query alone.", line)
        else:
            ranked.no_results_line = line
    for ranked in lists.values():
        if ranked.no_results_line and ranked.lines:
            raise BadFile(
                f"a blank document means no results, but {ranked} has a result on line {ranked.lines[0]}. "
                "Fill in the document, or remove the row.",
                ranked.no_results_line,
            )
    if "rank" in table.columns and (gapped := [ranked for ranked in lists.values() if _sort_has_gaps(ranked)]):
        source.notes.append(
            f"Lists that skip a rank: {len(gapped):,}, such as {gapped[0]}. The results after a gap moved up."
        )
    return [ranked.record for ranked in lists.values()]


def _sort_has_gaps(ranked: _List) -> bool:
    """Put the hits in rank order, and say whether a rank was skipped."""
    places: dict[int, int] = {}
    for place, (cell, line) in enumerate(zip(ranked.ranks, ranked.lines, strict=True)):
        if (first := places.setdefault(read_rank(cell, line), place)) != place:
            raise BadFile(
                f"{ranked} has rank {cell} here and on line {ranked.lines[first]}. "
                "Give each result its own rank, and keep one run to a file.",
                line,
            )
    ranks = sorted(places)
    ranked.record.hits = [ranked.record.hits[places[rank]] for rank in ranks]
    return bool(ranks) and ranks[-1] - min(ranks[0], 1) >= len(ranks)
