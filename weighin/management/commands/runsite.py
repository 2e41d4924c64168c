"""The part of `serve` that needs Django."""

from typing import Any

import waitress
from django.conf import settings
from django.core.management import BaseCommand, CommandParser, call_command
from django.core.wsgi import get_wsgi_application


class Command(BaseCommand):
    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--host")
        parser.add_argument("--port", type=int)

    def handle(self, *args: Any, host: str, port: int, **options: Any) -> None:
        call_command("migrate", verbosity=0)
        self.stderr.write(f"Weighin is at {settings.SITE_URL}", style_func=str)
        waitress.serve(get_wsgi_application(), host=host, port=port, connection_limit=450)
