"""The job behind every run: compute, store the files, and record them."""

import hashlib
import io
import json

from django.utils.translation import gettext as _

from outcomes.jobs.attempts import Attempt
from outcomes.models.run import LEFT_OUT, Run
from outcomes.runs.kinds import Output, kind_named
from scoring.card import write_card
from scoring.validation.charts import draw_charts


def compute_run(attempt: Attempt, run_id: str) -> None:
    run = Run.objects.select_related("data", "scorecard").get(pk=run_id)
    attempt.progress(0, _("Reading the cases"))
    output = kind_named(run.kind).compute(run, lambda share, doing: attempt.progress(0.9 * share, doing))
    contents = _figures(output)
    digest = hashlib.sha256(b"".join(contents.values())).hexdigest()
    if output.document:
        attempt.progress(0.9, _("Drawing the charts"))
        contents["document.json"] = json.dumps(output.document).encode()
        contents |= {f"{key}.svg": chart for key, chart in draw_charts(output.document).items()}
    if output.left_out is not None and output.left_out.height:
        output.left_out.write_parquet(parquet := io.BytesIO())
        contents[LEFT_OUT] = parquet.getvalue()
    # A chart's key can come from a user's text, so it is no part of the stored name.
    files = {
        name: attempt.store(f"runs/{run.pk}", f"{number}.{name.rpartition('.')[2]}", content)
        for number, (name, content) in enumerate(contents.items())
    }
    with attempt.finishing():
        Run.objects.filter(pk=run_id).update(summary=output.summary, files=files, digest=digest)


def _figures(output: Output) -> dict[str, bytes]:
    """The files that a repeat must match byte for byte."""
    cards = {f"card-{name}.json": write_card(card).encode() for name, card in output.cards.items()}
    return {"result.json": json.dumps(output.result, ensure_ascii=False).encode(), **cards}
