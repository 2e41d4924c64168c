from django.urls import reverse

from accounts.recovery import recovery_link
from accounts.signup import first_admin_token
from tests.accounts.test_signing_in import totp
from tests.browsing import check_page
from tests.support import PASSWORD


def test_from_the_first_admin_to_a_second_factor_and_a_forgotten_password(visit, settings):
    app = {"provider_id": "sso", "name": "Staff", "client_id": "-", "settings": {"server_url": "-"}}
    settings.SOCIALACCOUNT_PROVIDERS = {"openid_connect": {"APPS": [app]}}
    settings.EMAIL_HOST = "127.0.0.1"
    page = visit(reverse("first_admin", args=[first_admin_token()]))

    def send(name, /, **fields):
        for field, text in fields.items():
            page.fill(f"[name={field}]", text)
        check_page(page, f"account-{name}")
        with page.expect_navigation():
            page.press(f"[name={field}]", "Enter")

    def look(route):
        page.goto(reverse(route))
        check_page(page, f"account-{route}")

    send("first-admin", email="first@example.org", password=PASSWORD, name="First admin")
    look("mfa_index")
    page.goto(reverse("mfa_activate_totp"))
    if page.locator("[name=password]").count():
        send("confirm", password=PASSWORD)
    secret = page.input_value("#authenticator_secret")
    send("authenticator", code=totp(secret))
    check_page(page, "account-recovery-codes")
    recovery_code = page.input_value("textarea").split()[0]
    look("socialaccount_connections")
    look("account")
    page.click("text=Sign out")

    page.goto(reverse("account_reset_password"))
    send("forgotten", email="first@example.org")
    check_page(page, "account-link-sent")
    page.goto(recovery_link(address="first@example.org", lost_phone=False))
    send("new-password", password1=PASSWORD * 2, password2=PASSWORD * 2)
    page.goto(reverse("account_login"))
    page.fill("[name=login]", "first@example.org")
    page.fill("[name=password]", PASSWORD)
    page.press("[name=password]", "Enter")
    page.wait_for_selector(".alert")
    send("sign-in", password=PASSWORD * 2)
    send("code", code=recovery_code)
    assert page.get_by_role("link", name="Account").is_visible()

    page.goto("/nowhere/")
    check_page(page, "account-nothing-here")
