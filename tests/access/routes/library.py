from tests.access.table import ADMINS, SIGNED_IN, Route


def apgar(world):
    return {"name": "apgar"}


ROUTES = [
    Route("checklists:library", SIGNED_IN),
    Route("checklists:library_card", SIGNED_IN, apgar),
    Route("checklists:library_live", SIGNED_IN, apgar),
    Route("checklists:adopt", ADMINS | {"other_admin"}, apgar),
]
