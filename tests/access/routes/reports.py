from tests.access.table import ADMINS, Route
from tests.voting.panel import Panel


def a_closed_round(world):
    panel = Panel(world.checklist, world.people["admin"])
    panel.open()
    panel.close([(100, 20, 30, 40, 50)] * 3)
    return {"round": panel.round.pk}


ROUTES = [Route("voting:report", ADMINS), Route("voting:bundle", ADMINS, a_closed_round)]
