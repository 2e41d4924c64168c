from django.urls import include, path

from accounts import views

urlpatterns = [
    path("start/<str:token>/", views.first_admin, name="first_admin"),
    path("account/", views.account, name="account"),
    # Addresses are not verified, so nobody may add or change one. This hides allauth's page for that.
    path("account/email/", views.not_offered, name="account_email"),
    path("account/", include("allauth.urls")),
]
