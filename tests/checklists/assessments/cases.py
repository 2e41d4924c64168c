"""A case for the example card, and how a form sends it."""

from uuid import uuid4

# 10 + 40 + 20 + 10 + 2.5 × 1 = 82.5
ANSWERS = {"plan": "yes", "late": "no", "sites": "many", "size": "150", "arms": "1"}


def as_sent(answers=ANSWERS, **fields):
    return {"assessment_id": uuid4(), **{f"a:{name}": value for name, value in answers.items()}, **fields}
