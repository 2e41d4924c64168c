"""Waitress keeps a large request in a temporary file. If that fails, it would drop the line with no word."""

from contextlib import suppress

from django.utils.translation import gettext as _
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.utilities import Error

from accounts.refusals import is_disk_full


class _DiskFull(Error):
    code, reason = 507, "Insufficient Storage"


class _Nowhere(tuple):
    """An empty buffer that stays so."""

    def append(self, data: bytes) -> None:
        pass

    def close(self) -> None:
        pass


class Parser(HTTPRequestParser):
    def received(self, data: bytes) -> int:
        try:
            return super().received(data)
        except OSError as error:
            if not is_disk_full(error):
                raise
        with suppress(OSError):
            self.body_rcv.buf.close()
        # A browser reads no answer until it has sent everything, so the rest is taken and thrown away.
        self.body_rcv.buf = _Nowhere()
        self.error = _DiskFull(_("The site's disk is full, so this was not saved. Earlier work is safe."))
        return super().received(data)


class Channel(HTTPChannel):
    parser_class = Parser
