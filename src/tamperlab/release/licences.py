"""A licence as the Hugging Face Hub wants it in a card: one of its lower-case ids, or `other` and a name."""

import re

_HUB_IDS = re.compile(
    r"cc|cc0-1\.0|cc-by-(2\.0|2\.5|3\.0|4\.0)|cc-by-(sa|nc-nd)-[34]\.0|cc-by-nc(-sa)?-[234]\.0|cc-by-nd-4\.0"
    r"|cdla-(sharing-1|permissive-[12])\.0|odc-by|odbl|pddl|c-uda|etalab-2\.0|gfdl|lgpl-lr"
    r"|apache-2\.0|mit|isc|bsd(-2-clause|-3-clause(-clear)?)?|gpl(-[23]\.0)?|lgpl(-2\.1|-3\.0)?|agpl-3\.0"
    r"|mpl-2\.0|epl-[12]\.0|eupl-1\.1|afl-3\.0|artistic-2\.0|bsl-1\.0|ecl-2\.0|osl-3\.0|ofl-1\.1|lppl-1\.3c"
    r"|ms-pl|ncsa|postgresql|zlib|wtfpl|unlicense|openrail(\+\+)?|(bigscience|bigcode|creativeml)-openrail-m"
    r"|llama2|gemma|unknown|other"
)
"""From huggingface.co/docs/hub/repositories-licenses."""
_SPELLINGS = {"cc0": "cc0-1.0", "odbl-1.0": "odbl", "odc-by-1.0": "odc-by", "pddl-1.0": "pddl"}


def hub_licence(licence: str | None) -> dict[str, str]:
    if not licence:
        return {}
    name = "-".join(re.findall(r"[a-z0-9.+]+", licence.lower()))
    plain = re.sub(r"-(licen[cs]e|international)\b", "", name)
    if _HUB_IDS.fullmatch(known := _SPELLINGS.get(plain, plain)):
        return {"license": known}
    return {"license": "other", "license_name": name.replace("+", "") or "custom"}
