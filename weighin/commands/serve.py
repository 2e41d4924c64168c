"""Run the site and its worker."""

import argparse
import os
import socket

from scoring.errors import BadInput
from weighin.commands._site import with_django
from weighin.state import data_dir

EVERYWHERE = "0.0.0.0"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--demo", action="store_true", help="show simulated examples, kept apart from real data"
    )
    where = parser.add_mutually_exclusive_group()
    where.add_argument(
        "--host", default="127.0.0.1", help="the address to listen on (default: this machine only)"
    )
    where.add_argument(
        "--lan",
        action="store_const",
        const=EVERYWHERE,
        dest="host",
        help="let phones on the local network in",
    )
    parser.add_argument("--port", type=int, default=8000, help="default: 8000")
    parser.add_argument(
        "--no-worker", action="store_true", help="leave analyses to `work` processes elsewhere"
    )


def run(args: argparse.Namespace) -> None:
    listener = _listen(args.host, args.port)
    if args.demo:
        _keep_apart()
    # The worker starts in another folder.
    os.environ["WEIGHIN_DATA_DIR"] = str(data_dir())
    if not os.environ.get("WEIGHIN_SITE_URL"):
        host = own_address() if args.host in (EVERYWHERE, "::") else args.host
        os.environ["WEIGHIN_SITE_URL"] = (
            f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
        )
    with with_django("weighin.serving") as serving:
        serving.serve(listener, with_worker=not args.no_worker)


def own_address() -> str:
    """The address by which others on the network reach this machine."""
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
        try:
            # Nothing is sent: this only asks the routing table, about an address kept for documentation.
            probe.connect(("192.0.2.1", 9))
        except OSError:
            raise BadInput(
                "Cannot tell this machine's address, because its network has no gateway. "
                "Connect to the room's network, or give the address with --host."
            ) from None
        return probe.getsockname()[0]


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        cause = str(getattr(error, "strerror", None) or error).partition(" (")[0].rstrip(".")
        raise BadInput(
            f"Cannot listen on {host}, port {port}: {cause}. Try another --port or --host."
        ) from None


def _keep_apart() -> None:
    """The demo gets a folder of its own, and none of the real site's database, files, key or mail."""
    folder = data_dir() / "demo"
    for name in [name for name in os.environ if name.startswith("WEIGHIN_") or name == "DATABASE_URL"]:
        if name != "WEIGHIN_TIME_ZONE":
            del os.environ[name]
    os.environ.update(WEIGHIN_DATA_DIR=str(folder), WEIGHIN_DEMO="1")
