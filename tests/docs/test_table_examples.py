"""The examples of the pages on scoring, the API and Python, run as they are written."""

import json
import re

from checklists.models import Role
from outcomes.followup.actions import define_outcome
from scoring.library import library_card
from tests.support import ROOT
from weighin.api.tokens import create_token


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(encoding="utf-8"), re.S)


def test_the_python_examples(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    exec("\n".join(blocks("python.md", "python")), {})

    assert (tmp_path / "derived.json").exists()


def test_the_score_example(weighin, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cases, scored = blocks("commands/score.md", "csv")
    (tmp_path / "cases.csv").write_text(cases, encoding="utf-8")

    done = weighin("score", "qsofa", "cases.csv")

    assert (done.status, done.out) == (0, scored)
    assert done.err.startswith("2 of 3 rows could not be scored")


def cut_to(shown, full):
    if isinstance(shown, dict) and shown:
        return {name: cut_to(value, full[name]) for name, value in shown.items()}
    return [cut_to(*pair) for pair in zip(shown, full, strict=True)] if isinstance(shown, list) else full


def test_the_api_examples(client, checklist, publish, people):
    publish(library_card("qsofa"))
    define_outcome(checklist_id=checklist.pk, by=people["admin"], name="Death")
    secret = create_token(checklist_id=checklist.pk, name="Docs", role=Role.ASSESSOR, by=people["admin"])

    for request, reply in zip(blocks("api.md", "http"), blocks("api.md", "json"), strict=True):
        head, body = request.split("\n\n")
        start, *lines = head.splitlines()
        headers = dict(line.split(": ") for line in lines) | {"Authorization": f"Bearer {secret}"}
        response = client.generic(*start.split(), body, "application/json", headers=headers)

        assert cut_to(json.loads(reply), response.json()) == json.loads(reply)
