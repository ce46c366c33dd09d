"""The OpenAPI document as a plain page, which needs no script and nothing remote."""

import json
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt

Node = dict[str, Any]
_markdown = MarkdownIt("commonmark", {"html": False})


def page(request: HttpRequest, schema: Node) -> HttpResponse:
    shapes, groups = schema["components"]["schemas"], defaultdict(list)
    for path, methods in schema["paths"].items():
        for method, operation in methods.items():
            groups[operation["tags"][0]].append(_operation(method, path, operation, shapes))
    context = {"about": _prose(schema["info"]), "groups": dict(groups)}
    return render(request, "api/reference.html", context)


def _operation(method: str, path: str, operation: Node, shapes: Node) -> Node:
    parameters = [
        _row(each["name"], each["schema"] | {"description": each.get("description", "")}, each["required"], shapes)
        for each in operation["parameters"]
        if each["in"] != "path"
    ]
    tables = [("Parameters", parameters)]
    for media, body in operation.get("requestBody", {}).get("content", {}).items():
        tables.append((f"Body, as {media}", list(_rows(body["schema"], shapes, is_input=True))))
    files = []
    for status, reply in operation["responses"].items():
        for media, body in reply.get("content", {}).items() if status != "4XX" else ():
            if media == "application/json":
                tables.append((f"Reply {status}", list(_rows(body["schema"], shapes, is_input=False))))
            else:
                files.append(media)
    return {
        "id": operation["operationId"],
        "method": method.upper(),
        "path": path.removeprefix("/api/v1"),
        "summary": operation["summary"],
        "role": operation["x-role"],
        "about": _prose(operation),
        "tables": [(title, rows) for title, rows in tables if rows],
        "is_file": bool(files),
    }


def _rows(node: Node, shapes: Node, *, is_input: bool, prefix: str = "") -> Iterator[Node]:
    """A row for each field, followed by those of the fields within it."""
    node = _resolved(node, shapes)
    for option in node.get("anyOf", []):
        yield from _rows(option, shapes, is_input=is_input, prefix=prefix)
    if "items" in node:
        yield from _rows(node["items"], shapes, is_input=is_input, prefix=f"{prefix.rstrip('.')}[].")
    for name, field in node.get("properties", {}).items():
        yield _row(prefix + name, field, is_input and name in node.get("required", []), shapes)
        yield from _rows(field, shapes, is_input=is_input, prefix=f"{prefix}{name}.")


def _row(name: str, field: Node, is_required: bool, shapes: Node) -> Node:
    about = mark_safe(_markdown.renderInline(field.get("description", "")))
    if field.get("default"):
        about = format_html("{} Default: <code>{}</code>.", about, json.dumps(field["default"]))
    return {"name": name, "type": _type(field, shapes), "required": is_required, "about": about}


def _type(node: Node, shapes: Node) -> str:
    node = _resolved(node, shapes)
    if "anyOf" in node:
        return " or ".join(_type(option, shapes) for option in node["anyOf"])
    if "enum" in node:
        return ", ".join(map(json.dumps, node["enum"]))
    if "items" in node:
        return f"list of {_type(node['items'], shapes)}"
    return {"binary": "file", "date-time": "time"}.get(node.get("format", "")) or node.get("type", "any")


def _resolved(node: Node, shapes: Node) -> Node:
    return shapes[node["$ref"].rpartition("/")[2]] if "$ref" in node else node


def _prose(node: Node) -> SafeString:
    return mark_safe(_markdown.render(node.get("description", "")))
