"""Prompt templates, and fences that keep outside text from passing for instructions."""

from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined

from tamperlab.seeding import digest


def fence(text: str, name: str) -> str:
    """Wrap text in tags that carry its own hash, so the text cannot contain its closing tag."""
    tag = f"{name}-{digest(text)[:8]}"
    return f"<{tag}>\n{text}\n</{tag}>"


@cache
def _templates(package: str) -> Environment:
    environment = Environment(
        loader=PackageLoader(package, "prompts"),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters["fence"] = fence
    return environment


def render(package: str, template: str, /, **values: object) -> str:
    """Fill `prompts/<template>.md` of a package. Templates write `{{ text | fence("name") }}`."""
    return _templates(package).get_template(f"{template}.md").render(values).strip()
