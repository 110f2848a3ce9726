"""Templates of prompts and pages, and fences that keep outside text from passing for instructions."""

from functools import cache, lru_cache

from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape

from tamperlab.seeding import digest


# Both orders of a pair hold the same texts.
@lru_cache(maxsize=16)
def fence(text: str, name: str) -> str:
    """Wrap text in tags that carry its own hash, so the text cannot contain its closing tag."""
    tag = f"{name}-{digest(text)[:8]}"
    return f"<{tag}>\n{text}\n</{tag}>"


@cache
def templates(package: str, folder: str = "templates") -> Environment:
    """A package's templates. Those that end in `.html` escape all that they are given."""
    environment = Environment(
        loader=PackageLoader(package, folder),
        autoescape=select_autoescape(["html"]),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters["fence"] = fence
    return environment


def render(package: str, template: str, /, **values: object) -> str:
    """Fill `prompts/<template>.md` of a package. Templates write `{{ text | fence("name") }}`."""
    return templates(package, "prompts").get_template(f"{template}.md").render(values).strip()
