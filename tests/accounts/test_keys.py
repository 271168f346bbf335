from io import StringIO

import pytest
from cryptography.fernet import Fernet
from django.core.management import CommandError, call_command

from apps.accounts.sealing import seal, unseal
from apps.clusters.models import Cluster
from apps.notifications.models import Channel
from controlplane.domain.errors import Unavailable


def new_key():
    return Fernet.generate_key().decode()


def opened():
    return [unseal(model.objects.get(name="sealed").credentials) for model in (Cluster, Channel)]


@pytest.fixture
def stored(db):
    Cluster.objects.create(name="sealed", server="https://a.invalid", credentials=seal({"token": "one"}))
    Channel.objects.create(name="sealed", kind="slack", credentials=seal({"url": "two"}))
    Channel.objects.create(name="empty", kind="email")
    return opened()


def test_after_rotation_the_old_key_is_not_needed(stored, settings):
    old, new = settings.ENCRYPTION_KEYS[0], new_key()
    settings.ENCRYPTION_KEYS = [new, old]
    call_command("rotate_keys", stdout=(output := StringIO()))
    assert "first key: 2." in output.getvalue()
    settings.ENCRYPTION_KEYS = [new]
    assert opened() == stored
    settings.ENCRYPTION_KEYS = [old]
    with pytest.raises(Unavailable):
        opened()


def test_one_unreadable_credential_is_named_and_nothing_changes(stored, settings):
    old = settings.ENCRYPTION_KEYS
    Channel.objects.create(name="stray", credentials=Fernet(new_key()).encrypt(b"{}").decode())
    settings.ENCRYPTION_KEYS = [new_key(), *old]
    with pytest.raises(CommandError, match="channel stray"):
        call_command("rotate_keys")
    settings.ENCRYPTION_KEYS = old
    assert opened() == stored


def test_the_key_file_gets_a_new_first_key_and_keeps_the_old(stored, settings, tmp_path):
    settings.ENCRYPTION_KEY_FILE = file = tmp_path / "encryption.key"
    file.write_text(old := settings.ENCRYPTION_KEYS[0])
    call_command("rotate_keys", "--new-key", stdout=StringIO())
    new, kept = file.read_text().split()
    settings.ENCRYPTION_KEYS = [new]
    assert (opened(), kept, file.stat().st_mode & 0o777) == (stored, old, 0o600)


def test_keys_from_the_environment_cannot_be_renewed_here(settings):
    settings.ENCRYPTION_KEY_FILE = None
    with pytest.raises(CommandError, match="MODELWARD_ENCRYPTION_KEYS"):
        call_command("rotate_keys", "--new-key")
