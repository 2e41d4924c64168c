"""OpenID Connect, against a mock provider on loopback."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs, urlsplit

import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import rsa
from django.urls import reverse

from accounts.models import User
from checklists.members.actions import invite_member

KEY = rsa.generate_private_key(65537, 2048)


@pytest.fixture
def provider(settings, monkeypatch):
    claims = {"sub": "staff-1", "name": "Staff member", "email_verified": True}

    class Provider(BaseHTTPRequestHandler):
        def do_GET(self):
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            token = claims | {"iss": url, "aud": "weighin", "exp": time.time() + 600}
            endpoints = {
                f"{name}_endpoint": f"{url}/{name}" for name in ("authorization", "token", "userinfo")
            }
            replies = {
                "/.well-known/openid-configuration": endpoints | {"issuer": url, "jwks_uri": f"{url}/keys"},
                "/keys": {
                    "keys": [jwt.algorithms.RSAAlgorithm.to_jwk(KEY.public_key(), True) | {"kid": "1"}]
                },
                "/token": {"access_token": "a", "id_token": jwt.encode(token, KEY, "RS256", {"kid": "1"})},
                "/userinfo": claims,
            }
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(replies[self.path]).encode())

        do_POST = do_GET

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Provider) as server:
        url = f"http://127.0.0.1:{server.server_port}"
        app = {"provider_id": "sso", "name": "Staff", "client_id": "weighin", "settings": {"server_url": url}}
        settings.SOCIALACCOUNT_PROVIDERS = {"openid_connect": {"APPS": [app]}}
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield claims
        server.shutdown()


def through_provider(client):
    sent = client.post(reverse("openid_connect_login", args=["sso"]))
    state = parse_qs(urlsplit(sent.url).query)["state"][0]
    client.get(reverse("openid_connect_callback", args=["sso"]), {"code": "c", "state": state})
    return User.objects.filter(pk=client.session.get("_auth_user_id")).first()


@pytest.mark.parametrize("verified", [True, False])
def test_a_verified_address_signs_in_to_its_account(provider, people, client, verified):
    provider |= {"email": "assessor@example.org", "email_verified": verified}

    assert "Continue with Staff" in client.get(reverse("account_login")).text
    assert through_provider(client) == (people["assessor"] if verified else None)


def test_a_newcomer_needs_an_invitation(provider, checklist, people, client):
    provider["email"] = "new@example.org"
    assert through_provider(client) is None

    token = invite_member(checklist_id=checklist.pk, role="assessor", note="", by=people["admin"])
    client.get(reverse("checklists:join", args=[token]))
    user = through_provider(client)
    client.post(reverse("checklists:join", args=[token]))

    assert (user.name, user.memberships.get().role) == ("Staff member", "assessor")
