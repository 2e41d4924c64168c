from types import SimpleNamespace

from weighin import rate


def test_one_browser_is_stopped_for_the_minute_and_its_room_is_not(monkeypatch):
    now, headers = SimpleNamespace(monotonic=lambda: 45), {}
    monkeypatch.setattr(rate, "time", now)
    site = rate.RateLimit(lambda environ, start_response: [b"page"])

    def ask(cookie):
        environ = {"REMOTE_ADDR": "127.0.0.1", "HTTP_COOKIE": cookie}
        return b"".join(site(environ, lambda status, sent: headers.update(sent, status=status)))

    assert {ask("session=1") for _ in range(rate.REQUESTS_A_MINUTE)} == {b"page"}
    assert b"6,000 requests a minute" in ask("session=1")
    assert (headers["status"][:3], headers["Retry-After"]) == ("429", "15")
    assert ask("session=2") == b"page"
    now.monotonic = lambda: 60
    assert ask("session=1") == b"page"
