"""Sites, archives and sources for the tests."""

import io
import json
import tarfile
import zipfile

from judging.domain.content.pages import Page
from judging.domain.snapshots.sources import freeze_now, import_source
from judging.models import Document


def page(text, head=""):
    return f"<html><head><title>{text[:20].partition('<')[0]}</title>{head}</head><body><main>{text}</main></body>"


def encoded(content):
    return content.encode() if isinstance(content, str) else content


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(encoded(content))
    return folder


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def tarred(files, mode="w", links=()):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode=mode) as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(encoded(content))
            archive.addfile(member, io.BytesIO(encoded(content)))
        for name, target in links:
            member = tarfile.TarInfo(name)
            member.type, member.linkname = tarfile.SYMTYPE, target
            archive.addfile(member)
    return data.getvalue()


def frozen(project):
    """The newest snapshot's documents by ID."""
    return {each.doc: each for each in Document.objects.filter(entries__snapshot=project.snapshots.last())}


def texts(project):
    return {doc: document.text for doc, document in frozen(project).items()}


def section(document, anchor):
    found = Page(document.html)
    assert anchor in found.anchors
    return found.text(anchor)


def toml(**settings):
    return "".join(f"{key} = {json.dumps(value)}\n" for key, value in settings.items())


def save(project, source, **settings):
    import_source(project, "site.toml", io.BytesIO(toml(source=source, **settings).encode()))
    return project.sources.get()


def freeze(project, source, resume=False, **settings):
    return freeze_now(save(project, source, **settings), "", resume=resume)
