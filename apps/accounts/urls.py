from django.contrib.auth.views import LoginView, LogoutView
from django.urls import path

from apps.accounts import views

urlpatterns = [
    path("sign-in/", LoginView.as_view(template_name="accounts/sign_in.html"), name="login"),
    path("sign-in/<int:pk>/<token>/", views.sign_in_by_link, name="sign-in-link"),
    path("sign-out/", LogoutView.as_view(), name="logout"),
    path("certificate.crt", views.certificate, name="certificate"),
    path("account/", views.account, name="account"),
    path("account/token/", views.renew_token, name="renew-token"),
]
