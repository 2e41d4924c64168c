from tests.access.table import MEMBERS, SIGNED_IN, Route

ROUTES = [
    Route("home", MEMBERS),
    Route("checklists:index", SIGNED_IN),
    Route("checklists:card", MEMBERS, lambda world: {"card": world.scorecard.pk}),
]
