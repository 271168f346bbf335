"""One form for each way of logging in to a cluster. No page ever holds a credential in clear."""

import base64
from contextlib import suppress
from typing import Any

from django import forms

from apps.accounts.sealing import seal, unseal
from apps.clusters.logins import kubeconfig_files
from apps.clusters.models import Cluster
from apps.dashboard.base import PageRequest
from apps.dashboard.form_pages import FoldedForm
from apps.dashboard.pages.places.editing import NAME_HELP
from controlplane.domain.errors import InvalidInput, Unavailable
from controlplane.domain.kubeconfig import MAX_SIZE, Kubeconfig

_CODE = {"rows": 4, "class": "code", "spellcheck": "false"}


class _UnechoedText(forms.Textarea):
    def format_value(self, value: Any) -> None:
        return None


class LoginForm(FoldedForm):
    """With no cluster, it registers one."""

    title = ""
    hint = ""
    login = Cluster.Login.STORED
    folded = {"Unusual certificates": ("tls_server_name", "legacy_certificates")}

    name = forms.CharField(max_length=63, help_text=NAME_HELP)
    # A form that comes back shows no secret and has lost its file, so it carries them here, encrypted.
    held = forms.CharField(required=False, widget=forms.HiddenInput)
    prometheus_url = forms.CharField(
        label="Prometheus URL",
        required=False,
        max_length=400,
        help_text="Optional, for the charts. If it needs a login or serves several clusters, set it later instead.",
    )
    legacy_certificates = forms.BooleanField(
        label="Accept legacy certificates",
        required=False,
        help_text="For an old CA that lacks the extensions which Python 3.13 asks for. The server is still verified.",
    )

    def __init__(self, request: PageRequest, cluster: Cluster | None = None) -> None:
        bound = request.method == "POST"
        super().__init__(request.POST if bound else None, request.FILES if bound else None)
        own = [name for name in self.fields if name not in LoginForm.base_fields]
        self.order_fields(["name", *own])
        if cluster:
            del self.fields["name"], self.fields["prometheus_url"]
            self.initial = {name: getattr(cluster, name, "") for name in self.fields}

    def settings(self) -> dict[str, Any]:
        return {"login": self.login} | {name: value for name, value in self.cleaned_data.items() if name != "held"}


def _held_in(form: forms.Form, name: str) -> str:
    """The prefix keeps a stored credential, such as one out of a backup, from passing for one that was just typed."""
    with suppress(Unavailable, ValueError):
        return unseal(form.data.get("held", "")).get(f"typed_{name}", "")
    return ""


def _holding(values: dict[str, str]) -> dict[str, str]:
    return {"held": seal({f"typed_{name}": value for name, value in values.items()})}


class _EndpointForm(LoginForm):
    secrets: tuple[str, ...] = ()

    server = forms.CharField(label="API server URL", max_length=400, help_text="Such as https://10.0.0.1:6443.")
    ca = forms.CharField(
        label="CA certificate",
        required=False,
        widget=forms.Textarea(_CODE),
        help_text="PEM, or PEM in base64. Empty: the system's authorities.",
    )
    tls_server_name = forms.CharField(
        label="TLS server name",
        required=False,
        max_length=253,
        help_text="Only if the server's certificate holds another name than the URL's.",
    )

    def __init__(self, request: PageRequest, cluster: Cluster | None = None) -> None:
        super().__init__(request, cluster)
        typed = {name: self.data.get(name) or _held_in(self, name) for name in self.secrets}
        if kept := {name: value for name, value in typed.items() if value}:
            self.data = {**request.POST.dict(), **kept, **_holding(kept)}
        for name in kept:
            self.fields[name].help_text = "What you entered is kept. Enter it again only to replace it."


class TokenForm(_EndpointForm):
    title = "Token"
    hint = "The token of a service account. It is stored encrypted, and never shown again."
    secrets = ("token",)

    token = forms.CharField(required=False, widget=forms.PasswordInput({"autocomplete": "new-password"}))


class CertificateForm(_EndpointForm):
    title = "Client certificate"
    hint = "The certificate and its key are stored encrypted, and never shown again."
    secrets = ("client_certificate", "client_key")

    client_certificate = forms.CharField(required=False, widget=_UnechoedText(_CODE))
    client_key = forms.CharField(required=False, widget=_UnechoedText(_CODE), help_text="PEM, with no passphrase.")


class UploadForm(LoginForm):
    title = "Kubeconfig"
    hint = "Only the server, its CA and the token or certificate are kept. Nothing that the file names is run or read."

    kubeconfig = forms.FileField(required=False)
    context = forms.CharField(required=False, max_length=400, widget=forms.HiddenInput)

    def __init__(self, request: PageRequest, cluster: Cluster | None = None) -> None:
        super().__init__(request, cluster)
        self.initial.pop("context", None)
        self.source = self._source()
        if self.source:
            self._hold()

    def clean(self) -> None:
        if not self.source:
            self.add_error("kubeconfig", "Choose a kubeconfig file.")

    def settings(self) -> dict[str, Any]:
        return {**super().settings(), "kubeconfig": self.source}

    def _source(self) -> bytes:
        if upload := self.files.get("kubeconfig"):
            return bytes(upload.read(MAX_SIZE + 1))
        return base64.b64decode(_held_in(self, "upload"))

    def _hold(self) -> None:
        try:
            contexts = Kubeconfig.read(self.source).contexts
        except InvalidInput:
            return
        chosen = self.data.get("context", "")
        held = _holding({"upload": base64.b64encode(self.source).decode()})
        self.data = {**self.data.dict(), **held, "context": chosen if chosen in contexts else ""}  # type: ignore[attr-defined]
        self.fields["kubeconfig"].help_text = "The file that you chose is kept. Choose another only to replace it."
        if len(contexts) > 1:
            self.fields["context"].widget = forms.Select(choices=[("", "Choose one"), *((c, c) for c in contexts)])


class FileForm(LoginForm):
    title = "Operator's file"
    hint = "A kubeconfig in MODELWARD_KUBECONFIG_DIR on the server. It may use an exec plugin, as EKS and GKE need."
    login = Cluster.Login.FILE

    kubeconfig_file = forms.CharField(label="File", required=False, widget=forms.Select)
    context = forms.CharField(required=False, max_length=400, help_text="Needed if the file has several.")

    def __init__(self, request: PageRequest, cluster: Cluster | None = None) -> None:
        super().__init__(request, cluster)
        choices = [(name, name) for name in kubeconfig_files()]
        self.fields["kubeconfig_file"].widget.choices = choices or [("", "The folder is empty, or is not set")]


class InClusterForm(LoginForm):
    title = "In-cluster"
    hint = "The cluster that Modelward itself runs in, with the service account of its own pods."
    login = Cluster.Login.IN_CLUSTER


WAYS: dict[str, type[LoginForm]] = {
    "token": TokenForm,
    "kubeconfig": UploadForm,
    "certificate": CertificateForm,
    "file": FileForm,
    "in_cluster": InClusterForm,
}
