"""Every setting of the service. Each is a flag and a `SEQGPT_*` variable."""

import dataclasses
import ipaddress
import os
import re
import socket
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Self
from urllib.parse import urlsplit

from pydantic import AliasChoices, Field, ValidationError, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from seqgpt.formats.translation import TranslatorName
from seqgpt.loading.options import BackendName, Decoding, Device, Hub, Options, Precision
from seqgpt.serving.cluster.options import ClusterOptions
from seqgpt_supervisor.addresses import Address, sub_path
from seqgpt_supervisor.errors import ServiceError
from seqgpt_supervisor.home import Home

HIDDEN = "(hidden)"
PROXY_CURES = (
    "set a password with SEQGPT_ACCESS_KEY, give --user-header if the proxy signs people in, or "
    "waive it with --open-access."
)

# Nobody gives one of these unless there is a proxy.
_PROXY_SETTINGS = ("public_url", "allowed_hosts", "root_path")
# Any other is hidden wherever settings are printed, so a new one is until it is listed here. An
# address is not safe: it can hold a password, a token in its path, or a person's name.
_SAFE_TO_SHOW = {
    *("home", "host", "port", "open_access", "user_header"),
    *("model", "fallback", "encoder", "source", "device", "precision", "decoding", "backend"),
    *("translator", "replicas", "replica_gpus", "threads", "batch_tokens", "max_running"),
    *("context_tokens", "gpu_memory_share", "max_queue", "cache_entries", "timeout_s"),
    *("retention_days", "disk_quota_gb", "visitor_quota_gb", "slow_s", "memory_alarm_share"),
    *("hung_after_s", "open_files"),
}


def flag_of(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def _default_home() -> Path:
    return Path(os.environ.get("XDG_STATE_HOME") or "~/.local/state") / "seqgpt"


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="SEQGPT_", env_ignore_empty=True, frozen=True)

    home: Path = Field(
        default_factory=_default_home, description="Folder for state, logs and admin.token."
    )

    host: str = Field("127.0.0.1", min_length=1, description="Address to listen on.")
    port: int = Field(7860, ge=1, le=65535, description="Port to listen on.")
    access_key: str | None = Field(
        None, min_length=8, description="Password for the page and key for the API."
    )
    open_access: bool = Field(False, description="Let others in with no access key.")
    public_url: str | None = Field(
        None,
        pattern=r"^https?://[^*]+$",
        description="The address that people's browsers use, such as https://host:8443/seqgpt/.",
    )
    allowed_hosts: str = Field(
        "", description="More names the page is reached by, with commas. * stands for any part."
    )
    root_path: str = Field("", description="Sub-path behind a proxy, such as /seqgpt.")
    user_header: str = Field(
        "",
        pattern=r"^[A-Za-z0-9_-]*$",
        description="Behind a proxy that signs people in, the header that names the visitor.",
    )

    model: str | None = Field(None, description="Hub id or folder. Default: SeqGPT-560M.")
    fallback: bool = Field(
        Options.fallback, description="Use flan-t5-base when SeqGPT cannot be had."
    )
    encoder: str = Field(
        Options.encoder, description="Sentence encoder, loaded on first use: id, folder or none."
    )
    source: Hub = Field(Options.source, description="The hub to download from.")
    hf_endpoint: str | None = Field(
        None,
        validation_alias=AliasChoices("hf_endpoint", "SEQGPT_HF_ENDPOINT"),
        description="A Hugging Face mirror. HF_ENDPOINT is read too.",
    )
    device: Device = Field(Options.device, description="Where the model runs.")
    precision: Precision = Field(
        Options.precision, description="bf16 and int8 are faster on a CPU and may cost accuracy."
    )
    decoding: Decoding = Field(
        Options.decoding, description="reference is the makers' slow recipe, for comparison."
    )
    backend: BackendName = Field(Options.backend, description="plain forces transformers.")

    translator: TranslatorName = Field(
        Options.translator, description="Whose translation prompts to use. auto goes by the name."
    )
    engine_url: str | None = Field(
        None,
        pattern=r"^https?://[\w.\[\]:-]+(/\S*)?$",
        description="The URL of an OpenAI-compatible server that answers in the model's place.",
    )
    engine_key: str | None = Field(None, pattern=r"^[!-~]+$", description="That server's API key.")

    replicas: int | None = Field(
        None, ge=1, le=256, description="Copies of the model, on Ray. Needs the extra: cluster."
    )
    ray_address: str | None = Field(
        None,
        pattern=r"^[\w.\[\]:-]+:\d{1,5}$",
        description="HOST:PORT of your Ray's head. Default: a Ray on this machine.",
    )
    replica_gpus: float | None = Field(
        None, ge=0, le=1, description="The share of a GPU for each replica. Default: spread out."
    )

    threads: int | None = Field(
        None, ge=1, description="CPU threads, for each replica. Default: the usable cores."
    )
    batch_tokens: int | None = Field(None, ge=1, description="Tokens in one pass.")
    max_running: int | None = Field(None, ge=1, description="Texts under way at once, in a lane.")
    context_tokens: int | None = Field(None, ge=64, description="Tokens in one prompt.")
    gpu_memory_share: float = Field(
        Options.gpu_memory_share, gt=0, le=1, description="The most of a GPU's memory to use."
    )
    max_queue: int = Field(Options.max_queue, ge=1, description="Requests held before a 429.")
    cache_entries: int = Field(
        Options.cache_entries, ge=0, description="Results kept for identical requests."
    )
    timeout_s: float = Field(
        Options.timeout_s, gt=0, description="Seconds that a request may take before a 504."
    )

    retention_days: float | None = Field(
        None,
        gt=0,
        description="Days without use after which a finished job is removed. Default: never.",
    )

    disk_quota_gb: float = Field(50, gt=0, description="For all uploads, jobs and projects.")
    visitor_quota_gb: float = Field(2, gt=0, description="The same, for each visitor.")
    slow_s: float = Field(5, gt=0, description="Seconds above which a request counts as slow.")
    memory_alarm_share: float = Field(
        0.8, gt=0, le=1, description="Share of memory in use above which it counts as short."
    )
    hung_after_s: float = Field(
        30, ge=1, description="Seconds without progress before the watchdog restarts the model."
    )
    open_files: int = Field(4096, ge=64, le=65536, description="Open-file limit to ask for.")

    @field_validator("home")
    @classmethod
    def _check_home(cls, home: Path) -> Path:
        home = home.expanduser().resolve()
        if any(char in str(home) for char in "%\n"):
            raise ValueError("supervisord cannot use a folder with % or a line break in its path")
        return home

    @field_validator("public_url")
    @classmethod
    def _check_public_url(cls, url: str | None) -> str | None:
        return url if url and Address.parse(url) else None

    _check_root_path = field_validator("root_path")(sub_path)

    @field_validator("model", "encoder")
    @classmethod
    def _anchor_folder(cls, model: str | None) -> str | None:
        """The service runs in another working folder than the command that starts it."""
        is_path = model and (model.startswith((".", "~")) or Path(model).exists())
        return str(Path(model).expanduser().resolve()) if model and is_path else model

    @classmethod
    def read(cls, **flags: Any) -> Self:
        """Flags first, then variables, then defaults. A flag that is None was not given."""
        try:
            return cls(**{name: value for name, value in flags.items() if value is not None})
        except ValidationError as error:
            problem = error.errors()[0]
            name = str(problem["loc"][0])
            reason = problem["msg"].removeprefix("Value error, ")
            if problem["type"] == "string_pattern_mismatch":  # a pattern would help nobody
                reason = f"it has the wrong form. {cls.model_fields[name].description}".rstrip(".")
            raise ServiceError(
                f"The setting {flag_of(name)} (SEQGPT_{name.upper()}) is wrong: "
                f"{reason[0].lower()}{reason[1:]}."
            ) from None

    @classmethod
    def defaults(cls) -> dict[str, Any]:
        """Of every setting that is stored."""
        fields = cls.model_fields.items()
        return {name: field.default for name, field in fields if name != "home"}

    def shown(self) -> dict[str, Any]:
        """For whatever prints settings. Of one that may be secret, only whether it is set."""
        return {
            name: HIDDEN if value and name not in _SAFE_TO_SHOW else value
            for name, value in self.model_dump(mode="json").items()
        }

    def hidden_values(self) -> list[str]:
        return [str(getattr(self, name)) for name, value in self.shown().items() if value == HIDDEN]

    def __repr_args__(self) -> Iterator[tuple[str, Any]]:
        yield from self.shown().items()

    def engine_options(self) -> Options:
        """Also points this process at the mirror, which the hub's client reads at import."""
        if self.hf_endpoint:
            os.environ["HF_ENDPOINT"] = self.hf_endpoint
        return Options(**{f.name: getattr(self, f.name) for f in dataclasses.fields(Options)})

    def cluster_options(self) -> ClusterOptions | None:
        if not (self.replicas or self.ray_address):
            return None
        home = Home(self.home)
        return ClusterOptions(
            app=f"seqgpt-{socket.gethostname()}-{home.id}",
            address=self.ray_address,
            folder=home.ray,
            replicas=self.replicas or 1,
            replica_gpus=self.replica_gpus,
            hung_after_s=self.hung_after_s,
        )

    @property
    def engine_address(self) -> str:
        """Where texts are sent, without the path, which may hold a token. Empty if nowhere."""
        parts = urlsplit(self.engine_url or "")
        return f"{parts.scheme}://{parts.netloc}" if self.engine_url else ""

    @property
    def is_loopback(self) -> bool:
        try:
            return ipaddress.ip_address(self.host).is_loopback
        except ValueError:
            return self.host == "localhost"

    @property
    def lets_others_in(self) -> bool:
        return not self.is_loopback or bool(self._proxy_flags())

    @property
    def access_problem(self) -> str:
        """Why the service may not serve with these settings. Empty when it may."""
        if self.access_key or self.open_access:
            return ""
        # The header is believed, so it only keeps people out where a proxy is the only way in.
        if not self.is_loopback:
            return (
                f"Listening on {self.host} lets other machines in: set a password with "
                "SEQGPT_ACCESS_KEY, or waive it with --open-access."
            )
        if (flags := self._proxy_flags()) and not self.user_header:
            return f"{flags[0]} is for a proxy, which lets other machines in: {PROXY_CURES}"
        return ""

    def _proxy_flags(self) -> list[str]:
        return [flag_of(name) for name in _PROXY_SETTINGS if getattr(self, name)]

    @property
    def public_addresses(self) -> list[Address]:
        """An entry that is no address matches nothing."""
        typed = [self.public_url or "", *re.split(r"[,\s]+", self.allowed_hosts)]
        return list(filter(None, map(Address.find, typed)))

    @property
    def sub_path(self) -> str:
        return self.root_path or (Address.parse(self.public_url).path if self.public_url else "")

    @property
    def url(self) -> str:
        """Where this machine reaches the service."""
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(self.host, self.host)
        return f"http://[{host}]:{self.port}" if ":" in host else f"http://{host}:{self.port}"
