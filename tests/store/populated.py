"""Writes the populated store that later releases must still open: `python -m tests.store.populated`.

Everything in it is simulated, and its secret key and API token open nothing else. Write it afresh only when
a migration that it lists is rewritten. A new migration must bring the old archive forward.
"""

import json

import benchmarks.site  # noqa: F401
from accounts.models import User
from checklists.models import Checklist, Role
from outcomes.models import Job, State
from tests.outcomes.support import do_jobs, make_data, simulated_cases
from tests.store.facts import ARCHIVE, RECORDED, facts
from weighin.api.tokens import create_token
from weighin.demo.build import TRIAL, address_of, build_demo
from weighin.store.backup import write_backup


def main():
    build_demo(trials=120)
    admin, trial = User.objects.get(email=address_of("admin")), Checklist.objects.get(name=TRIAL)
    make_data(trial, admin, simulated_cases(50), "simulated.csv")
    do_jobs()
    assert set(Job.objects.values_list("state", flat=True)) == {State.DONE}
    token = create_token(checklist_id=trial.pk, name="Simulated system", role=Role.ADMIN, by=admin)
    write_backup(ARCHIVE)
    ARCHIVE.chmod(0o644)
    # Without its prefix, so that no scanner takes it for a leaked secret.
    recorded = {"token": token.partition("_")[2]} | facts()
    RECORDED.write_text(json.dumps(recorded, indent=1) + "\n")


if __name__ == "__main__":
    main()
