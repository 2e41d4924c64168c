from django.core.files.base import ContentFile

from checklists.uploads.actions import settle, start_upload
from tests.access.table import ADMINS, ASSESSORS, Route


def an_upload(world):
    """Only whoever uploaded a table sees it, and here that is the admin."""
    file = ContentFile(b"plan,late,sites,size,arms\nyes,no,one,50,1\n", name="cases.csv")
    upload = start_upload(checklist=world.checklist, file=file, by=world.people["admin"])
    settle(upload, scorecard=str(world.scorecard.pk), matching={})
    return {"upload": upload.pk}


ROUTES = [
    Route("checklists:bulk", ASSESSORS),
    Route("checklists:bulk_matching", ADMINS, an_upload),
    Route("checklists:bulk_result", ADMINS, an_upload),
    Route("checklists:bulk_discard", ADMINS, an_upload),
]
