"""The presets that one plan edits, and the version that each service renders with."""

from collections.abc import Iterator

from django.db.models import Q

from apps.accounts.access import teams_of
from apps.accounts.models import Role, Team, User
from apps.changes.models import PresetEdit
from apps.changes.planning.destinations import Destination
from apps.configs.models import Preset, PresetVersion, Rendering
from apps.configs.queries import may_edit_preset, require_preset_editor, services_using
from controlplane.domain.diffs.writing import text_diff
from controlplane.domain.digests import digest_of
from controlplane.domain.documents import Document, read_documents
from controlplane.domain.errors import Forbidden, InvalidInput


class Presets:
    def __init__(self, actor: User, being_edited: Preset | None) -> None:
        self._actor, self._being_edited = actor, being_edited
        self.edits: list[PresetEdit] = []
        # By team (None for everyone's) and name.
        self._posted: dict[tuple[int | None, str], PresetVersion] = {}
        self._current: dict[tuple[int, str], list[Preset]] = {}

    def add(self, document: Document, namespace: str) -> None:
        """Posting a preset unchanged is no edit, but still brings up the services that are behind."""
        team = self._team_of(document, document.namespace or namespace)
        stored = Preset.objects.filter(team=team, name=document.name).select_related("current").first()
        preset = stored or Preset(team=team, name=document.name)
        # An exported file holds the presets that it needs, also those that its poster may only use.
        if preset.current and preset.current.spec == document.spec and not may_edit_preset(self._actor, preset):
            return
        require_preset_editor(self._actor, preset)
        version = base = preset.current
        if version is None or version.spec != document.spec:
            version = PresetVersion(preset=preset, document=document.text, spec=document.spec, author=self._actor)
            diff = text_diff(base.document if base else "", document.text, f"a/{preset}", f"b/{preset}")
            digest = digest_of([str(preset), base and base.number, document.spec])
            self.edits.append(PresetEdit(version=version, base=base, diff=diff, digest=digest))
        self._posted[team.pk if team else None, document.name] = version

    def users(self) -> Iterator[Destination]:
        """The services of every posted preset, wherever they run."""
        for version in self._posted.values():
            if version.preset.pk is None:
                continue
            services = services_using(version.preset).select_related(
                "namespace__cluster", "namespace__team", "namespace__environment", "target_revision__rendering"
            )
            for service in services.order_by("namespace_id", "name"):
                if service.target:
                    yield Destination(read_documents(service.target.document)[0], service.namespace, is_stored=True)

    def newest_for(self, destination: Destination, base: Rendering | None, *, upgrade: bool) -> PresetVersion | None:
        document, namespace = destination.document, destination.namespace
        pinned = base.preset_version if base else None
        name = document.preset
        # A default preset would alter the pods of an imported workload.
        if name is None and (base is None or upgrade) and "imported" not in document.spec:
            name = namespace.default_preset or None
        elif name is None and base and pinned and base.preset_is_default:
            name = pinned.preset.name
        if name is None:
            return None
        # A service stays with the preset that it has, even if its team later makes one of the same name.
        keeps_pinned = pinned is not None and pinned.preset.name == name
        for team_id in [pinned.preset.team_id] if pinned and keeps_pinned else [namespace.team_id, None]:
            if version := self._posted.get((team_id, name)) or self._current_version(namespace.team_id, team_id, name):
                return version
        if keeps_pinned:
            return pinned
        source = "" if document.preset else f", which is the default of {namespace}"
        message = f"Team {namespace.team} has no preset {name}{source}. Create it, in this file if you like."
        raise InvalidInput.of([document.problem(message, "spec.preset")])

    def is_posted(self, version: PresetVersion) -> bool:
        return any(version is posted for posted in self._posted.values())

    def _current_version(self, for_team: int, of_team: int | None, name: str) -> PresetVersion | None:
        if (for_team, name) not in self._current:
            presets = Preset.objects.filter(Q(team=for_team) | Q(team=None), name=name)
            self._current[for_team, name] = list(presets.select_related("current__preset"))
        preset = next((each for each in self._current[for_team, name] if each.team_id == of_team), None)
        if preset and not preset.current:
            # A new preset that runs in staging can be used while its change still waits in production.
            running = services_using(preset).values("target_revision__rendering__preset_version")
            return preset.versions.filter(pk__in=running).first()
        return preset.current if preset else None

    def _team_of(self, document: Document, namespace: str) -> Team | None:
        """None stands for everyone."""
        if document.team:
            if team := teams_of(self._actor).filter(name=document.team).first():
                return team
            raise InvalidInput.of([document.problem(f"You are in no team {document.team}.", "metadata.team")])
        if self._being_edited and self._being_edited.name == document.name:
            return self._being_edited.team
        teams = teams_of(self._actor, Role.EDITOR)
        is_shared = Preset.objects.filter(team=None, name=document.name).exists()
        holders = [] if is_shared and self._actor.is_superuser else list(teams.filter(presets__name=document.name))
        if not holders and (is_shared or self._actor.is_superuser):
            return None
        candidates = holders or list(teams)
        if not candidates:
            raise Forbidden("Editing a preset needs the editor role in a team.")
        if len(candidates) > 1:
            candidates = [team for team in candidates if team.namespaces.filter(name=namespace).exists()]
        if len(candidates) != 1:
            raise InvalidInput.of([document.problem("Say which team this preset belongs to.", "metadata.team")])
        return candidates[0]
