"""People, teams, robots, tokens and one-time links."""

from apps.api.routes.accounts import links, teams, tokens, users

urlpatterns = [*users.urlpatterns, *teams.urlpatterns, *tokens.urlpatterns, *links.urlpatterns]
