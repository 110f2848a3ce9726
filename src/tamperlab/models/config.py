"""`tamperlab.toml`: endpoints, settings for each model, and the builder's roles. Flags override it."""

import math
import os
import tomllib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar, get_args
from urllib.parse import urlsplit

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, JsonValue, ValidationError

from tamperlab.errors import InputError
from tamperlab.models.options import CallOptions
from tamperlab.models.transports.addresses import account_address
from tamperlab.models.transports.base import ModelSpec
from tamperlab.models.transports.providers import PROVIDERS, Protocol
from tamperlab.models.transports.settings import merged

T = TypeVar("T")

Effort = Literal["none", "minimal", "low", "medium", "high", "xhigh", "max"]
EFFORTS: tuple[str, ...] = get_args(Effort)

_Names = Annotated[list[str], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]
_Amount = Annotated[float, Field(ge=0, allow_inf_nan=False)]
_Count = Annotated[int, Field(gt=0)]
# These say what is asked, or bound the bill.
_OUR_FIELDS = {
    *("model", "messages", "input", "contents", "stream", "stream_options", "background", "n", "best_of"),
    *("max_tokens", "max_completion_tokens", "max_output_tokens", "maxOutputTokens", "n_predict"),
    *("candidateCount", "candidate_count", "models", "fallbacks"),
}


def _leaving_ours(body: dict[str, Any]) -> dict[str, Any]:
    inner = body.get("generationConfig") or body.get("generation_config")
    if taken := _OUR_FIELDS & {*body, *(inner if isinstance(inner, dict) else ())}:
        raise ValueError(
            f"{min(taken)} would change the model, the prompt, or the length or number of replies"
        )
    return body


_Body = Annotated[dict[str, JsonValue], AfterValidator(_leaving_ours)]


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True)


class Limits(_Table):
    concurrency: _Count | None = None
    requests_per_minute: Annotated[float, Field(gt=0)] | None = None


class Endpoint(Limits):
    """A server of the user's, or settings for a provider that we know by that name."""

    base_url: str | None = None
    protocol: Protocol | None = None
    timeout: Annotated[float, Field(gt=0, allow_inf_nan=False)] | None = None
    api_key_env: Annotated[str, Field(pattern=r"^[A-Za-z_][A-Za-z0-9_]*$")] | None = None
    extra_body: _Body = {}


class ModelSettings(Limits):
    revision: str | None = None
    temperature: _Amount | None = None
    max_tokens: _Count | None = None
    effort: Annotated[Effort, BeforeValidator(lambda value: str(value).lower())] | None = None
    context_tokens: _Count | None = None
    input_price: _Amount | None = None
    """Dollars for a million tokens."""
    output_price: _Amount | None = None
    extra_body: _Body = {}


class Roles(_Table):
    writer: str | None = None
    checkers: _Names = []
    panel: _Names = []


class LedgerSettings(_Table):
    monthly_cap: _Amount | None = None
    """Dollars in a calendar month, for all commands that share the ledger."""


class Config(_Table):
    endpoints: dict[str, Endpoint] = {}
    models: dict[str, ModelSettings] = {}
    build: Roles = Roles()
    ledger: LedgerSettings = LedgerSettings()


def load_config(path: str | Path | None = None) -> Config:
    """The named file, else `tamperlab.toml` in the current folder if there is one."""
    file = Path(path or "tamperlab.toml").expanduser()
    if path is None and not file.exists():
        return Config()
    try:
        config = Config.model_validate(tomllib.loads(file.read_text(encoding="utf-8-sig")))
    except OSError as error:
        raise InputError(f"{file}: {error.strerror}. Check --config.") from None
    except UnicodeDecodeError:
        raise InputError(f"{file} is not UTF-8, as TOML must be. Save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{file} is not valid TOML: {error}") from None
    except ValidationError as error:
        problem = error.errors()[0]
        cause = "no such setting" if problem["type"] == "extra_forbidden" else problem["msg"].lower()
        place = ".".join(map(str, problem["loc"]))
        raise InputError(f"{file}: {place}: {cause}. docs/models.md lists the settings.") from None
    for name, endpoint in config.endpoints.items():
        if endpoint.protocol and not _is_own(name, endpoint) and name in PROVIDERS:
            raise InputError(f"{file}: endpoints.{name} has a protocol of its own. Use another name.")
        if endpoint.base_url:
            checked_url(endpoint.base_url, f"{file}: endpoints.{name}.base_url")
        elif name not in PROVIDERS and name != "local":
            raise InputError(f"{file}: endpoints.{name} needs a base_url.")
    for name, settings in config.models.items():
        if ":" not in name:
            raise InputError(f'{file}: models.{name}: write the whole name, as [models."PROVIDER:NAME"].')
        if (settings.input_price is None) != (settings.output_price is None):
            raise InputError(f"{file}: models.{name}: give both input_price and output_price.")
    return config


def _is_own(name: str, endpoint: Endpoint) -> bool:
    return endpoint.base_url is not None and (name not in PROVIDERS or PROVIDERS[name].yields_to_endpoint)


def checked_url(url: str, place: str) -> str:
    try:
        parts = urlsplit(url.strip())
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable:
        raise InputError(f"{place} must be a whole address, such as http://localhost:8000/v1.")
    if parts.username is not None or parts.query:
        raise InputError(f"{place} must hold no password or query. Put the key in an environment variable.")
    return parts._replace(netloc=parts.netloc.lower(), path=parts.path.rstrip("/"), fragment="").geturl()


def checked_effort(effort: str | None) -> str | None:
    if effort is not None and effort.lower() not in EFFORTS:
        raise InputError(f"--effort {effort} is not a level. Use one of {', '.join(EFFORTS)}.")
    return effort and effort.lower()


def check_options(options: CallOptions) -> None:
    least = {"concurrency": 1, "max_tokens": 1, "limit": 1, "temperature": 0, "max_cost": 0}
    for name, bound in least.items():
        value = getattr(options, name)
        if value is not None and not bound <= value < math.inf:
            raise InputError(f"--{name.replace('_', '-')} must be {bound} or more, not {value}.")
    if options.batch and options.scheduler:
        raise InputError("--batch hands the calls to the provider and --scheduler to a cluster. Choose one.")


def first_set(*values: T | None) -> T | None:
    return next((value for value in values if value is not None), None)


def resolve(model: str, models: Sequence[str], options: CallOptions, config: Config) -> ModelSpec:
    """One model's settings, from the flags and then the file. `models` are all those of the command."""
    prefix = model.partition(":")[0]
    endpoint = config.endpoints.get(prefix, Endpoint())
    settings = config.models.get(model, ModelSettings())
    own_server = _is_own(prefix, endpoint)
    # Beside `openai-chat:`, --base-url means that server alone: the other providers' keys must not go there.
    has_generic = any(other.startswith("openai-chat:") for other in models)
    url = first_set(
        options.base_url if prefix == "openai-chat" or not has_generic else None, endpoint.base_url
    )
    place = "--base-url"
    if url is None and prefix in PROVIDERS and (variable := PROVIDERS[prefix].url_variable):
        url, place = os.environ.get(variable) or None, variable
    provider = endpoint.protocol or ("openai-chat" if own_server else prefix)
    extra_body = merged(endpoint.extra_body, settings.extra_body)
    if extra_body and provider in ("local", "files"):
        raise InputError(f"{model} is not called over HTTP, so it takes no extra_body. Remove that setting.")
    return ModelSpec(
        model=model,
        provider=provider,
        base_url=account_address(provider, None if url is None else checked_url(url, place)),
        api_key_env=endpoint.api_key_env,
        revision=first_set(_revision(model, models, options), settings.revision),
        temperature=first_set(options.temperature, settings.temperature),
        max_tokens=first_set(options.max_tokens, settings.max_tokens),
        effort=checked_effort(first_set(options.effort, settings.effort)),
        timeout=endpoint.timeout,
        context_tokens=settings.context_tokens,
        input_price=settings.input_price,
        output_price=settings.output_price,
        extra_body=extra_body or None,
    )


def check_revisions(models: Sequence[str], options: CallOptions) -> None:
    """A tag that went astray would score the old weights' replies, or buy every model's again."""
    given: dict[str | None, str] = {}
    for model, tag in _tags(models, options):
        if model is not None and model not in models:
            raise InputError(
                f"--revision {model}={tag} names no model that is called here. Write MODEL=TAG, with one "
                f"of: {', '.join(models)}."
            )
        if model and not tag:
            raise InputError(f"--revision {model}= has no tag. Write MODEL=TAG.")
        if given.setdefault(model, tag) != tag:
            raise InputError(
                f"--revision gives {model or 'every model'} two tags, {given[model]} and {tag}. Write "
                "MODEL=TAG once for each model."
            )


def _revision(model: str, models: Sequence[str], options: CallOptions) -> str | None:
    tags = dict(_tags([model, *models], options))
    return first_set(tags.get(model), tags.get(None))


def _tags(models: Sequence[str], options: CallOptions) -> Iterator[tuple[str | None, str]]:
    """Each tag with its model, or None if it is for all. A tag may itself hold `=`, as in `step=4000`."""
    spellings = [(name, model) for model in models for name in (model, model.partition(":")[2])]
    for given in [options.revision] if isinstance(options.revision, str) else options.revision or ():
        head, sign, tag = given.partition("=")
        if name := max((name for name, _ in spellings if given.startswith(f"{name}=")), key=len, default=""):
            yield from ((model, given[len(name) + 1 :]) for spelt, model in spellings if spelt == name)
        else:
            yield (head, tag) if sign and ":" in head else (None, given)
