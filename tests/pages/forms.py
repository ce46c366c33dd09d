"""Using pages as a browser without JavaScript would."""

from selectolax.lexbor import LexborHTMLParser


def html(response):
    return LexborHTMLParser(response.text)


def fields_of(response, selector):
    """What the first form that matches would send if nothing were changed."""
    fields = {}
    for node in html(response).css_first(selector).css("[name]:not(button, [disabled])"):
        attributes = node.attributes
        if node.tag == "textarea":
            value = node.text()
        elif node.tag == "select":
            value = (node.css_first("[selected]") or node.css_first("option")).attributes["value"]
        elif attributes.get("type") in ("checkbox", "radio") and "checked" not in attributes:
            continue
        else:
            value = attributes.get("value", "on" if "checked" in attributes else "")
        fields.setdefault(attributes["name"], []).append(value or "")
    return fields


def submit(client, url, selector="main form[method=post]", /, **changes):
    return client.post(url, fields_of(client.get(url), selector) | changes, follow=True)
