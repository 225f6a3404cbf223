"""Print, as JSON, the names that the installed skill-router offers. Any version can run it.

The arguments name its modules for settings and for the command line, which may move.
"""

import inspect
import json
import sys
import typing
from importlib import import_module

import skill_router


def commands(cli):
    parser = cli.build_parser(list(cli.COMMANDS))
    parsers = {"": parser, **parser._subparsers._group_actions[0].choices}
    found = {}
    for name, command in parsers.items():
        found[name] = {"examples": (command.epilog or "").splitlines()[1:], "arguments": {}}
        positionals = [action for action in command._actions if not action.option_strings]
        for action in command._actions:
            for flag in action.option_strings or [f"argument {positionals.index(action) + 1}"]:
                found[name]["arguments"][flag] = {
                    "takes_value": action.nargs != 0,
                    "choices": action.choices and list(action.choices),
                    "required": action.required and action.nargs not in ("*", "?"),
                }
    return found


def parameters(function):
    return [
        {
            "name": parameter.name,
            "kind": parameter.kind.name,
            "default": None if parameter.default is parameter.empty else repr(parameter.default),
        }
        for parameter in inspect.signature(function).parameters.values()
    ]


def attributes(kind, path, found):
    """Add the dotted path of each public attribute, and of those of the records inside it."""
    for inner in typing.get_args(kind):
        for item in inner if isinstance(inner, list) else [inner]:
            attributes(item, path, found)
    if not isinstance(kind, type) or not kind.__module__.startswith("skill_router"):
        return
    fields = getattr(kind, "_fields", ())
    found.update(f"{path}.{name}" for name in (*fields, *dir(kind)) if not name.startswith("_"))
    for name, annotation in inspect.get_annotations(kind, eval_str=True).items():
        attributes(annotation, f"{path}.{name}", found)


def python_api():
    functions, names, records = {}, set(skill_router.__all__), {}
    for name in skill_router.__all__:
        value = getattr(skill_router, name)
        if inspect.isfunction(value):
            functions[name] = parameters(value)
            for role, hint in typing.get_type_hints(value).items():
                attributes(hint, f"{name}:{role}", names)
        else:
            records[name] = list(getattr(value, "_fields", ()))
            attributes(value, name, names)
    return {"functions": functions, "names": sorted(names), "records": records}


if __name__ == "__main__":
    settings, cli = map(import_module, sys.argv[1:])
    values, problems = settings.read_settings()
    description = {
        "commands": commands(cli),
        "python": python_api(),
        "settings": {**values.as_dict(), **{n: settings.secret(n) for n in settings.SECRETS}},
        "choices": settings.CHOICES,
        "problems": [str(problem) for problem in problems],
    }
    print(json.dumps(description))
