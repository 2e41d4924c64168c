"""Making, finding, counting and revoking API tokens."""

import random
import time
from uuid import UUID

from django.db import transaction
from django.db.models import Case, F, When

from accounts import audit, links
from accounts.models import User
from checklists.access import lock_as_admin
from checklists.models import Role
from weighin.models import ApiToken

REQUESTS_A_MINUTE = 3000
# A write costs more than scoring a case, so one request in ten, drawn at random, counts for ten.
_COUNTED_IN = 10
# Lets a scanner for leaked secrets recognise one.
_PREFIX = "weighin_"


@transaction.atomic
def create_token(*, checklist_id: UUID, name: str, role: Role, by: User) -> str:
    """Gives the secret, which is not stored and cannot be shown again."""
    member = lock_as_admin(checklist_id, by).members.get(user=by)
    secret = _PREFIX + links.new_token()
    token = ApiToken.objects.create(member=member, name=name, role=role, digest=links.digest(secret))
    audit.record("api_token.created", target=token, by=by, scope=checklist_id, role=str(role))
    return secret


@transaction.atomic
def revoke_token(*, token: ApiToken, by: User) -> None:
    checklist_id = token.member.checklist_id
    lock_as_admin(checklist_id, by)
    if ApiToken.objects.filter(pk=token.pk).delete()[0]:
        audit.record("api_token.revoked", target=token, by=by, scope=checklist_id)


def find_token(secret: str) -> ApiToken | None:
    tokens = ApiToken.objects.select_related("member__user", "member__checklist__current")
    return tokens.filter(digest=links.digest(secret), member__user__is_active=True).first()


def count_request(token: ApiToken) -> int:
    """Gives 0, or the seconds to wait if the token has used up this minute's requests."""
    minute, second = divmod(int(time.time()), 60)
    if token.minute == minute and token.requests >= REQUESTS_A_MINUTE:
        return 60 - second
    if token.minute != minute or random.randrange(_COUNTED_IN) == 0:
        requests = Case(When(minute=minute, then=F("requests") + _COUNTED_IN), default=1)
        ApiToken.objects.filter(pk=token.pk).update(requests=requests, minute=minute)
    return 0
