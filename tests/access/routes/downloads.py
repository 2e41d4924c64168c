from tests.access.table import ADMINS, MEMBERS, Route

ROUTES = [
    Route("checklists:download", MEMBERS, lambda world: {"card": world.scorecard.pk, "format": "json"}),
    Route("checklists:import", ADMINS | {"other_admin"}),
]
