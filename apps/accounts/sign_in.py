"""The first user, and links that sign someone in without a password."""

from django.conf import settings
from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.urls import reverse

from workers.errors import InputError


class SignInTokens(PasswordResetTokenGenerator):
    """A token covers the time of the last sign-in, so it works once. It also lapses after three days."""

    key_salt = "dancesite.sign-in"


tokens = SignInTokens()


def first_user() -> User:
    """The oldest administrator, created without a password where there is none."""
    if user := User.objects.filter(is_superuser=True, is_active=True).order_by("pk").first():
        return user
    defaults = {"is_staff": True, "is_superuser": True, "password": make_password(None)}
    user, _ = User.objects.get_or_create(username="admin", defaults=defaults)
    if not (user.is_superuser and user.is_active):
        raise InputError("There is no active administrator; make one with `dancesite createsuperuser`.")
    return user


def acting_user(username: str | None) -> User:
    """The user that a command works for."""
    if not username:
        return first_user()
    if user := User.objects.filter(username=username).first():
        return user
    raise InputError(f"There is no user called “{username}”.")


def sign_in_path(user: User) -> str:
    own_urls = "apps.accounts.urls"  # the whole site's would load every view into `serve`'s first process
    return reverse("sign-in-link", own_urls, args=[user.pk, tokens.make_token(user)])


def site_address(port: int) -> str:
    return settings.PUBLIC_URL or f"http://localhost:{port}"
