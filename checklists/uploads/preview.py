"""The step between uploading a table and using it: show how it is read, and ask what it leaves open."""

import dataclasses
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from uuid import UUID

from django.http import Http404

from checklists.access import MemberRequest
from checklists.models import Upload
from checklists.uploads.actions import settle, stale_before
from checklists.uploads.forms import ReadingForm
from scoring.errors import BadInput
from scoring.tables import Ambiguous, Reading, Table, read_table
from scoring.tables.files import head_of

_ROWS_SHOWN = 6
_COLUMNS_SHOWN = 60


def own_upload(request: MemberRequest, upload_id: UUID) -> Upload:
    """An upload is seen only by whoever made it."""
    uploads = Upload.objects.filter(uploaded_by=request.user, uploaded_at__gte=stale_before())
    if upload := uploads.filter(checklist=request.member.checklist_id, pk=upload_id).first():
        return upload
    raise Http404


def reading_of(upload: Upload) -> Reading:
    return Reading(**upload.choices.get("reading", {}))


def table_of(upload: Upload, expects: Iterable[str] = ()) -> Table:
    """The whole table, read as its owner chose."""
    with upload.file.open("rb") as file:
        return read_table(file.read(), name=upload.name, reading=reading_of(upload), expects=expects)


class Preview:
    """For `checklists/uploads/preview.html`, which goes inside the page's own form.

    Use the table inside `with preview.asking():`, and act on it only if `confirmed`.
    """

    def __init__(
        self, request: MemberRequest, upload: Upload, *, expects: Iterable[str] = (), head_only: bool = False
    ) -> None:
        self.upload, self.expects, self.head_only = upload, list(expects), head_only
        self.is_whole = True
        self.error = ""
        self.question: Ambiguous | None = None
        self.confirmed = "confirm" in request.POST
        self.form = ReadingForm.showing(reading_of(upload))
        if any(name.startswith(f"{self.form.prefix}-") for name in request.POST):
            self._take_choices(request)

    def _take_choices(self, request: MemberRequest) -> None:
        data = request.POST.copy()
        for name in self.form.fields:
            if answer := data.get(f"answer-{name}"):
                data[self.form.add_prefix(name)] = answer
        form = ReadingForm(data)
        if not form.is_valid():
            self.form, self.confirmed = form, False
        elif (reading := form.reading()) != reading_of(self.upload):
            # Nothing is used before the user has seen it as it is now read.
            settle(self.upload, reading=dataclasses.asdict(reading))
            self.form, self.confirmed = ReadingForm.showing(reading), False

    @cached_property
    def table(self) -> Table:
        if not self.head_only:
            return table_of(self.upload, self.expects)
        with self.upload.file.open("rb") as file:
            content, self.is_whole = head_of(file)
        return read_table(
            content, name=self.upload.name, reading=reading_of(self.upload), expects=self.expects
        )

    @contextmanager
    def asking(self) -> Iterator[None]:
        """Turn bad input into the page's message, and an ambiguity into its question."""
        try:
            yield
        except Ambiguous as doubt:
            if doubt.option in self.form.fields:
                self.question = doubt
            else:
                self.error = doubt.question
        except BadInput as error:
            self.error = str(error)

    @property
    def shown(self) -> dict[str, object] | None:
        """The table's first rows, if it could be read."""
        if (table := vars(self).get("table")) is None:
            return None
        corner = table.raw[:_ROWS_SHOWN, :_COLUMNS_SHOWN]
        return {
            "count": len(table),
            "width": len(table.columns),
            "notes": table.notes,
            "columns": corner.columns,
            "rows": list(zip(table.lines[:_ROWS_SHOWN].tolist(), corner.rows(), strict=True)),
        }
