"""The addresses that depend on the user's cloud account."""

import os
import re
from urllib.parse import urlsplit

from tamperlab.errors import InputError
from tamperlab.models.transports.providers import PROVIDERS


def account_address(provider: str, given: str | None) -> str | None:
    """`given` is the address from a flag or a variable. None leaves it to the provider's row."""
    row = PROVIDERS.get(provider)
    if row and not (given or row.url):
        raise InputError(f"{provider}: models need your resource's address. Set {row.url_variable}.")
    if row and not given and "{region}" in row.url:
        if not (region := _name("AWS_REGION") or _name("AWS_DEFAULT_REGION")):
            raise InputError(f"{provider}: models need a region. Set AWS_REGION.")
        return row.url.format(region=region)
    if provider == "vertex" and not urlsplit(given or "").path and (project := _name("GOOGLE_CLOUD_PROJECT")):
        location = _name("GOOGLE_CLOUD_LOCATION") or "global"
        hosts = {"global": "aiplatform", "us": "aiplatform.us.rep", "eu": "aiplatform.eu.rep"}
        root = given or f"https://{hosts.get(location, f'{location}-aiplatform')}.googleapis.com"
        return f"{root}/v1/projects/{project}/locations/{location}"
    return given


def _name(variable: str) -> str:
    value = os.environ.get(variable, "").strip().lower()
    if not re.fullmatch(r"([a-z0-9.-]+:)?[a-z0-9-]*" if "PROJECT" in variable else "[a-z0-9-]*", value):
        raise InputError(f"{variable} must hold only letters, digits and hyphens.")
    return value
