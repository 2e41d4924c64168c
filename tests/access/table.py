"""How a route says who may use it. Each module in `routes/` lists its area's as ROUTES."""

from collections.abc import Callable
from dataclasses import dataclass

ADMINS = frozenset({"admin"})
ASSESSORS = ADMINS | {"assessor"}
MEMBERS = ASSESSORS | {"viewer"}
SIGNED_IN = MEMBERS | {"outsider", "other_admin"}
ANYONE = SIGNED_IN | {"stranger"}


@dataclass(frozen=True)
class Route:
    name: str
    allowed: frozenset[str]
    # Takes the world (`checklist`, `scorecard`, `people`), makes what the route needs, and gives the
    # route's keyword arguments other than `checklist`.
    arguments: Callable = lambda world: {}
