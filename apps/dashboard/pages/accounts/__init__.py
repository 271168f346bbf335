"""Signing in, one's own account, teams and users."""

from apps.dashboard.pages.accounts import account, doorway, sso, teams, users

urlpatterns = [*doorway.urlpatterns, *sso.urlpatterns, *account.urlpatterns, *teams.urlpatterns, *users.urlpatterns]
