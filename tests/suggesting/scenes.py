"""A project of numbered pages, and an endpoint that grades page N as N modulo 3 for 100 tokens."""

import json
import re

from judging.domain.suggestions import endpoints, suggesting
from judging.models import Suggestion
from tests.projects import pool, put
from workbench.accounts.projects import create_project
from workbench.jobs.running import run_now

KEY = "sk-key-of-a-wombat"
PACK = "task,query,acceptance,role\nrotate,rotate secret,Can replace the secret.,admin\n"
USAGE = {"prompt_tokens": 90, "completion_tokens": 10, "total_tokens": 100}


def corpus(texts):
    return "\n".join(json.dumps({"id": f"d{number}", "text": text}) for number, text in enumerate(texts))


def ranking(pages):
    return "query,doc,rank\n" + "".join(f"rotate secret,d{number},{number + 1}\n" for number in range(pages))


def numbered(pages):
    return [f"Page number {number}." for number in range(pages)]


def project_with(mock, pages=4, texts=None, **settings):
    project, texts = create_project("shop"), texts or numbered(pages)
    put(project, "corpus", corpus(texts))
    put(project, "pack", PACK)
    put(project, "run", ranking(len(texts)), name="ranker-quokka")
    pool(project, "ranker-quokka", depth=len(texts))
    if mock:
        endpoints.configure(project, {"url": f"{mock.url}/v1", "model": "tiny"} | settings, KEY, by_command=True)
    return project


def completion(content, ending="stop", usage=USAGE, refusal=None):
    message = {"role": "assistant", "content": content, "refusal": refusal}
    return {"choices": [{"index": 0, "message": message, "finish_reason": ending}], "usage": usage}


def page_of(received):
    return int(re.search(r"Page number (\d+)", received.json["messages"][1]["content"])[1])


def by_page(received, **options):
    return completion(json.dumps({"reason": "said-by-a-model", "grade": page_of(received) % 3}), **options)


def ask(project, **arguments):
    return run_now(project, suggesting.suggest, arguments, title="Ask")


def suggested():
    return sorted(
        (int(doc[1:]), grade) for doc, grade in Suggestion.objects.values_list("item__destination__doc", "grade")
    )


def graded(*pages):
    return [(page, page % 3) for page in pages]
