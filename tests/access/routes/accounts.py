from accounts.models import User
from accounts.signup import first_admin_token
from tests.access.table import ANYONE, SIGNED_IN, Route
from weighin.demo import tour


def before_any_admin(world):
    User.objects.update(is_site_admin=False)
    return {"token": first_admin_token()}


ROUTES = [
    Route("account", SIGNED_IN),
    Route("account_email", frozenset()),
    Route("first_admin", ANYONE, before_any_admin),
]
ROUTES += [
    Route("demo", frozenset()),
    Route("demo_enter", frozenset(), lambda world: {"token": tour._token(), "role": "admin"}),
]
