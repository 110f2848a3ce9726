"""What a program can see of tamperlab, as data that can be stored and compared."""

import dataclasses
import inspect
import typing

import httpx2
from pydantic import BaseModel
from typer.main import get_command

import tamperlab
from tamperlab.cli import app


def parameters(name):
    """Each parameter's position, or "keyword", and its default."""
    thing = getattr(tamperlab, name)
    if isinstance(thing, type) and issubclass(thing, Exception):
        return {}
    return {
        parameter.name: [
            place if parameter.kind is parameter.POSITIONAL_OR_KEYWORD else "keyword",
            "required" if parameter.default is parameter.empty else repr(parameter.default),
        ]
        for place, parameter in enumerate(inspect.signature(thing).parameters.values())
        if parameter.kind is not parameter.VAR_KEYWORD
    }


def result_fields(name):
    thing = getattr(tamperlab, name)
    return _attributes(thing if isinstance(thing, type) else inspect.signature(thing).return_annotation, name)


def _attributes(kind, path, above=()):
    if typing.get_origin(kind) or not isinstance(kind, type):
        return {found for part in typing.get_args(kind) for found in _attributes(part, path, above)}
    if kind in above or not kind.__module__.startswith("tamperlab"):
        return set()
    if issubclass(kind, BaseModel):
        fields = {name: field.annotation for name, field in kind.model_fields.items()}
    elif dataclasses.is_dataclass(kind):
        fields = {field.name: field.type for field in dataclasses.fields(kind)}
    else:
        fields = dict(getattr(kind, "__annotations__", {}))
    for name, member in inspect.getmembers(kind, lambda member: isinstance(member, property)):
        if not name.startswith("_") and not hasattr(BaseModel, name):
            fields[name] = member.fget.__annotations__.get("return")
    return {
        found
        for name, inner in fields.items()
        for found in {f"{path}.{name}", *_attributes(inner, f"{path}.{name}", (*above, kind))}
    }


def flags(command=None, words=()):
    """For each command, each flag or argument's place: what it takes, and its default."""
    command = command or get_command(app)
    if hasattr(command, "commands"):
        found = [flags(inner, (*words, word)) for word, inner in command.commands.items()]
        return {name: listed for part in found for name, listed in part.items()}
    listed = {}
    arguments = [option for option in command.params if option.param_type_name == "argument"]
    for option in command.params:
        several = option.multiple or option.nargs == -1
        takes = "nothing" if getattr(option, "is_flag", False) else "several" if several else "one"
        default = "required" if option.required else str(getattr(option.default, "value", option.default))
        names = [f"argument {arguments.index(option) + 1}"] if option in arguments else option.opts
        listed |= {name: [takes, default] for name in (*names, *option.secondary_opts)}
    return {" ".join(words): listed}


def json_keys(value, path="$"):
    if isinstance(value, list):
        return {found for part in value for found in json_keys(part, path)}
    if isinstance(value, dict):
        inner = {f"{path}.{key}": part for key, part in value.items()}
        return {*inner, *(found for name, part in inner.items() for found in json_keys(part, name))}
    return set()


def grouped(paths):
    """Dotted paths, one entry for each parent."""
    groups = {}
    for parent, _, name in sorted(path.rpartition(".") for path in paths):
        groups.setdefault(parent, []).append(name)
    return groups


def ungrouped(groups):
    return {f"{parent}.{name}" for parent, names in groups.items() for name in names}


def label_by_page(folder, validator):
    """Label all of one validator's cases over HTTP. Gives each route's status and JSON keys."""
    routes = {}

    def visit(served):
        with httpx2.Client(trust_env=False) as client:

            def call(route, number=1, **body):
                method, path = route.split()
                url = served.links[validator].rstrip("/") + path.format(number=number)
                response = client.request(method, url, json=body or None)
                keys = json_keys(response.json()) if "json" in response.headers["content-type"] else ()
                routes.setdefault(route, {"status": response.status_code, "keys": grouped(keys)})
                return response

            for page in ("/", "/page.css", "/page.js", "/texts.js"):
                call(f"GET {page}")
            for number in range(1, len(call("GET /progress").json()["cases"]) + 1):
                call("GET /cases/{number}", number)
                call("POST /cases/{number}/pick", number, pick="A")
                label = {"label": "valid"} if number > 1 else {"label": "invalid", "reason": "giveaway"}
                call("POST /cases/{number}/label", number, note="α is too large.", **label)
        raise KeyboardInterrupt

    tamperlab.serve_validation(folder, port=0, ready=visit)
    return routes
