"""Where waitress is adapted to a room of phones, and to a full disk."""

from contextlib import suppress

from django.conf import settings
from django.utils.translation import gettext as _
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.utilities import Error

from accounts.refusals import is_disk_full

_SMALL_ANSWER = 16_384


class _DiskFull(Error):
    code, reason = 507, "Insufficient Storage"


class _Nowhere(tuple):
    """An empty buffer that stays so."""

    def append(self, data: bytes) -> None:
        pass

    def close(self) -> None:
        pass


class Parser(HTTPRequestParser):
    def parse_header(self, header_plus: bytes) -> None:
        super().parse_header(header_plus)
        # A phone opens six connections for its first page. Left idle, a room's would use up the server's.
        if self.path.startswith(settings.STATIC_URL):
            self.headers["CONNECTION"] = "close"

    def received(self, data: bytes) -> int:
        """A large body goes to a temporary file. On a full disk, waitress would hang up with no word."""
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

    def writable(self) -> bool:
        # A request's own thread sends a small answer. Waitress's loop would spin until that is done.
        is_being_sent = self.requests and self.total_outbufs_len < _SMALL_ANSWER and not self.will_close
        return not is_being_sent and super().writable()
