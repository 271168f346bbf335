"""Who may sign in, and what they are in each team."""

from django.contrib.auth.models import AbstractUser
from django.db import models
from django.utils import timezone


class User(AbstractUser):
    """A person or a robot, deactivated but never deleted. A superuser is a site admin."""

    is_robot = models.BooleanField(default=False)
    session_epoch = models.PositiveIntegerField(default=0, help_text="Raising it ends the user's sessions.")

    # The token with which this request was made, if any. See `tokens.bearer_of`.
    token: "ApiToken | None" = None

    def get_session_auth_hash(self) -> str:
        return f"{super().get_session_auth_hash()}.{self.session_epoch}"

    @property
    def short_name(self) -> str:
        """A robot's name without its team's."""
        return self.username.rpartition("/")[2]

    @property
    def uses_oidc(self) -> bool:
        return hasattr(self, "identity")


class Team(models.Model):
    """A group that is granted namespaces, and owns the services in them. Its name never changes."""

    name = models.SlugField(max_length=63, unique=True)

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return f"/teams/{self.name}/"


class Role(models.TextChoices):
    """Each role may do all that those before it may."""

    VIEWER = "viewer"
    EDITOR = "editor"
    APPROVER = "approver"
    OWNER = "owner"


ROBOT_ROLES = (Role.VIEWER, Role.EDITOR)


class Membership(models.Model):
    """One user's role in one team."""

    user = models.ForeignKey(User, on_delete=models.CASCADE, related_name="memberships")
    team = models.ForeignKey(Team, on_delete=models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=20, choices=Role)
    from_groups = models.BooleanField(default=False, help_text="It follows the user's groups at the provider.")

    class Meta:
        ordering = ["team__name", "user__username"]
        constraints = [models.UniqueConstraint(fields=["user", "team"], name="one_role_in_a_team")]

    def __str__(self) -> str:
        return f"{self.user} in {self.team}"


class Scope(models.TextChoices):
    READ = "read"
    WRITE = "write"


class ApiToken(models.Model):
    """A bearer token. Only its hash is kept, and revoking deletes it."""

    user = models.ForeignKey(User, on_delete=models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100)
    digest = models.CharField(max_length=64, unique=True)
    scope = models.CharField(max_length=10, choices=Scope, default=Scope.WRITE)
    team = models.ForeignKey(Team, on_delete=models.CASCADE, null=True, related_name="+", help_text="Only this one.")
    parent = models.ForeignKey(
        "self", on_delete=models.CASCADE, null=True, related_name="children", help_text="The token that made it."
    )
    created_by = models.ForeignKey(User, on_delete=models.PROTECT, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    expires_at = models.DateTimeField(null=True)
    last_used_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"{self.user}/{self.name}"

    @property
    def expired(self) -> bool:
        return self.expires_at is not None and self.expires_at <= timezone.now()


class OneTimeLink(models.Model):
    """A secret address that works once. Only its hash is kept, and using it deletes it."""

    digest = models.CharField(max_length=64, unique=True)
    created_by = models.ForeignKey(User, on_delete=models.PROTECT, related_name="+")
    expires_at = models.DateTimeField()

    class Meta:
        abstract = True
        ordering = ["-id"]


class Invitation(OneTimeLink):
    """Lets whoever holds the link join a team, with a new account or their own."""

    team = models.ForeignKey(Team, on_delete=models.CASCADE, related_name="invitations")
    role = models.CharField(max_length=20, choices=Role)
    note = models.CharField(max_length=100, blank=True, help_text="Whom it is for.")

    def __str__(self) -> str:
        return f"invitation {self.pk}"


class PasswordLink(OneTimeLink):
    """Lets whoever holds the link set one user's password."""

    user = models.ForeignKey(User, on_delete=models.CASCADE, related_name="password_links")

    def __str__(self) -> str:
        return f"password link of {self.user}"


class Identity(models.Model):
    """Who a user is at the OpenID Connect provider, and their groups there at the last sign-in."""

    user = models.OneToOneField(User, on_delete=models.CASCADE, related_name="identity")
    issuer = models.CharField(max_length=400)
    subject = models.CharField(max_length=255)
    groups = models.JSONField(default=list)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["issuer", "subject"], name="one_user_for_an_identity")]

    def __str__(self) -> str:
        return f"{self.subject} at {self.issuer}"


class GroupMapping(models.Model):
    """Gives everyone in one of the provider's groups a role in a team."""

    group = models.CharField(max_length=255)
    team = models.ForeignKey(Team, on_delete=models.CASCADE, related_name="+")
    role = models.CharField(max_length=20, choices=Role)

    class Meta:
        ordering = ["group", "team__name"]
        constraints = [models.UniqueConstraint(fields=["group", "team"], name="one_role_for_a_group")]

    def __str__(self) -> str:
        return self.group
