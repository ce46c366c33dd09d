"""A folder or archive of HTML or Markdown, with a document for each page. A page's ID is its path."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from pathlib import PurePosixPath
from urllib.parse import quote as escape_path

from judging.formats import archives, limits, webpages
from judging.formats.archives import File, Listing
from judging.formats.records import DocumentRecord
from judging.formats.source import Source
from workbench.errors import BadFile
from workbench.text import storable
from workbench.wording import some

HTML, MARKDOWN = (".html", ".htm", ".xhtml"), (".md", ".markdown", ".mdx")
FOLDER_PAGES = ("index", "_index", "readme")


def is_page(source: Source) -> bool:
    return source.name.lower().removesuffix(".gz").endswith(HTML + MARKDOWN)


def read_page(source: Source) -> Iterator[DocumentRecord]:
    name = PurePosixPath(source.name).name.removesuffix(".gz")
    return read_site(source, Listing({name: File(len(source.data), lambda: source.data)}))


def read_site(source: Source, listing: Listing) -> Iterator[DocumentRecord]:
    # Beside real pages, plain text is a robots.txt, a licence or a page's source.
    pages = _ending(listing, HTML + MARKDOWN) or _ending(listing, (".txt",))
    archives.check_sizes(pages)
    source.expected, kept = len(pages), 0
    left_out: dict[str, list[str]] = defaultdict(list)
    recoded = []
    for name in sorted(pages):
        try:
            page = Source(name, pages[name].read())
            record = _document(page, pages)
        except BadFile as error:
            place = storable(name) + f", line {error.line}" * bool(error.line)
            raise BadFile(f"{place}: {error.cause}") from None
        if isinstance(record, str):
            left_out[record].append(name)
        else:
            kept += 1
            recoded += [name] * bool(page.notes)
            yield record
    if links := [name for name in listing.links if PurePosixPath(name).suffix.lower() in ("", *HTML, *MARKDOWN)]:
        left_out["links, which are not followed"] = sorted(map(storable, links))
    notes = [f"Left out as {why}: {some(names, 3)}." for why, names in left_out.items()]
    if not kept:
        raise BadFile(" ".join(["it holds no HTML or Markdown page to freeze.", *notes]))
    if listing.wrapper:
        notes.append(f"IDs are the paths within the archive's one folder, {some([listing.wrapper])}.")
    if recoded:
        notes.append(f"Not UTF-8, so check that their letters look right: {some(recoded, 3)}.")
    source.notes += notes


def _ending(listing: Listing, suffixes: tuple[str, ...]) -> dict[str, File]:
    return {name: file for name, file in listing.files.items() if name.lower().endswith(suffixes)}


def _document(page: Source, names: Collection[str]) -> DocumentRecord | str:
    """The page's record, or why it has none."""
    name, path = page.name, PurePosixPath(page.name)
    if storable(name) != name:
        raise BadFile("the file's name is not UTF-8. Rename it.")
    limits.check_length("id", name, 0)
    if not page.data.removeprefix(b"\xef\xbb\xbf").strip():
        return "empty"
    url = f"/{escape_path(name)}"
    if name.lower().endswith(HTML):
        if webpages.is_generated(name, page.text):
            return "generated index, search or error pages"
        if webpages.head_of(page.text).redirect:
            return "redirects"
        return DocumentRecord(0, name, url, html=page.text)
    if not name.lower().endswith(MARKDOWN):
        return DocumentRecord(0, name, url, path.stem, page.text.strip())

    from judging.formats.markdown import render  # Its libraries are slow to load.

    title, html, matter = render(page.text, is_mdx=path.suffix.lower() == ".mdx")
    if matter.get("draft", "").lower() == "true":
        return "drafts"
    return DocumentRecord(0, name, _published_at(path, matter, names), title or path.stem, html=html, fields=matter)


def _published_at(path: PurePosixPath, matter: dict[str, str], names: Collection[str]) -> str:
    """Where site generators put a Markdown page."""
    if own := next((matter[key] for key in ("permalink", "url", "slug") if matter.get(key, "").startswith("/")), ""):
        return own
    stem = path.stem.lower()
    is_outranked = stem == "readme" and any(str(path.with_name(f"index{each}")) in names for each in MARKDOWN)
    last = [] if stem in FOLDER_PAGES and not is_outranked else [matter.get("slug") or path.stem]
    return "/" + "".join(f"{escape_path(part)}/" for part in (*path.parent.parts, *last))
