from django.core.files.base import ContentFile

from checklists.uploads.actions import start_upload
from tests.access.table import ADMINS, Route
from tests.outcomes.derivation.support import built, prepared
from tests.scoring.derivation.support import projects


def upload(world):
    file = ContentFile(b"age,y\n1,0\n2,1\n", "cases.csv")
    return {"upload": start_upload(checklist=world.checklist, file=file, by=world.people["admin"]).pk}


def data(world):
    return prepared(world.checklist, world.people["admin"], projects(40), "linear")


ROUTES = [
    Route("outcomes:derive", ADMINS),
    Route("outcomes:derive_confirm", ADMINS, upload),
    Route("outcomes:derive_outcome", ADMINS, lambda world: {"data": data(world).pk}),
    Route("outcomes:derive_method", ADMINS, lambda world: {"data": data(world).pk}),
    Route("outcomes:derive_columns", ADMINS, lambda world: {"data": data(world).pk}),
    Route("outcomes:derive_bands", ADMINS, lambda world: {"data": data(world).pk, "position": 0}),
    Route("outcomes:derived", ADMINS, lambda world: {"run": built(data(world), world.people["admin"]).pk}),
]
