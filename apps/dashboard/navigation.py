"""The top-level pages, for the sidebar and the jump-to search."""

from dataclasses import dataclass

from apps.accounts.models import User

# Pages whose address is not under that of the page that leads to them.
_BELONGS_TO = {
    "/changes/new/": "/services/",
    "/convert/": "/discovery/",
    "/metrics/exports/": "/services/",
    "/restore/": "/system/",
}


@dataclass(frozen=True)
class Link:
    url: str
    icon: str
    label: str
    for_admins: bool = False

    def leads_to(self, path: str) -> bool:
        path = _BELONGS_TO.get(path, path)
        return path == self.url if self.url == "/" else path.startswith(self.url)


_GROUPS = {
    "work": [
        Link("/", "house", "Home"),
        Link("/services/", "boxes", "Fleet"),
        Link("/changes/", "git-pull-request", "Changes"),
        Link("/presets/", "layers", "Presets"),
        Link("/discovery/", "radar", "Discovery"),
        Link("/capacity/", "cpu", "Capacity"),
    ],
    "manage": [
        Link("/clusters/", "server", "Clusters"),
        Link("/environments/", "shield-check", "Environments"),
        Link("/teams/", "users", "Teams"),
        Link("/users/", "user-cog", "Users", for_admins=True),
        Link("/notifications/", "bell", "Notifications"),
        Link("/audit/", "scroll-text", "Audit trail"),
        Link("/system/", "activity", "System", for_admins=True),
    ],
    "own": [
        Link("/account/", "key-round", "Account and tokens"),
        Link("/api/v1/docs/", "braces", "REST API"),
    ],
}


def links_for(user: User) -> dict[str, list[Link]]:
    return {
        name: [link for link in links if user.is_superuser or not link.for_admins] for name, links in _GROUPS.items()
    }
