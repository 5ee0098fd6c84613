"""Reads a pipeline: a YAML list of steps, with parameters."""

import re
from collections.abc import Mapping
from typing import Any

import yaml

from bitextlake.app.discovery import build, job_named
from bitextlake.app.job import Job
from bitextlake.app.remembering import RememberingJob
from bitextlake.base.errors import UserError, suggestion
from bitextlake.base.resources import shipped
from bitextlake.engine.storage.locate import locate
from bitextlake.engine.storage.yaml_files import TextLoader, read_yaml

_KEYS = ("lake", "params", "steps")
_PARAMETER = re.compile(r"\$\{(\w+)\}")
_UNSET = ("", "~", "null")


def load_pipeline(name: str, settings: Mapping[str, Any], lake: str | None) -> list[Job]:
    """The steps as jobs, with every option checked. `lake` overrides the file's."""
    document = _read(name)
    if not isinstance(document, dict) or not isinstance(document.get("steps"), list) or not document["steps"]:
        raise UserError(f"{name} is not a pipeline: it needs `steps:`, with a list of steps.")
    for key in document:
        if key not in _KEYS:
            raise UserError(f"{name} has an unknown key {key!r}. {suggestion(key, _KEYS)}")
    params = _parameters(name, document.get("params") or {}, settings)
    lake = lake or _filled(document.get("lake") or "lake", params)
    jobs = []
    for number, step in enumerate(document["steps"], 1):
        try:
            jobs.append(_step(_filled(step, params), lake))
        except UserError as error:
            raise UserError(f"{name}, step {number}: {error}") from None
    return jobs


def _read(name: str) -> Any:
    known = shipped("pipelines", ".yaml")
    if name not in known and not ((stat := locate(name).stat()) and stat.is_regular):
        raise UserError(f"{name} is neither a file nor a shipped pipeline ({', '.join(known)}).")
    return yaml.load(known[name], TextLoader) if name in known else read_yaml(name)


def _parameters(name: str, declared: Any, settings: Mapping[str, Any]) -> dict[str, Any]:
    if not isinstance(declared, dict):
        raise UserError(f"In {name}, `params:` must map names to their defaults.")
    for key in settings:
        if key not in declared:
            raise UserError(f"{name} has no parameter {key!r}. {suggestion(key, declared)}")
    missing = [key for key, default in declared.items() if default in _UNSET and key not in settings]
    if missing:
        raise UserError(f"{name} needs {' '.join(f'--set {key}=...' for key in missing)}")
    return declared | dict(settings)


def _filled(value: Any, params: Mapping[str, Any]) -> Any:
    """Parameters go into the parsed values, so that no text of theirs is ever read as YAML."""

    def lookup(match: re.Match[str]) -> Any:
        if match[1] not in params:
            raise UserError(f"{match[0]} is not declared under `params:`. {suggestion(match[1], params)}")
        if not isinstance(params[match[1]], str) and match[0] != value:
            raise UserError(f"{match[0]} has several values, so it cannot be part of {value!r}.")
        return params[match[1]]

    if isinstance(value, dict):
        return {key: _filled(item, params) for key, item in value.items()}
    if isinstance(value, list):
        filled = [_filled(item, params) for item in value]
        return [part for item in filled for part in (item if isinstance(item, list) else [item])]
    whole = _PARAMETER.fullmatch(value)
    return lookup(whole) if whole else _PARAMETER.sub(lookup, value)


def _step(step: Any, lake: str) -> Job:
    step = {step: {}} if isinstance(step, str) else step
    if not isinstance(step, dict) or len(step) != 1:
        raise UserError("a step is one command with its options, such as `- dedup: {threshold: 0.9}`.")
    [(command, options)] = step.items()
    options = {} if options in _UNSET else options
    if not isinstance(options, dict):
        raise UserError(f"the options of {command} must be a mapping, such as `{{langs: en-de}}`.")
    if command == "run" or "lake" in options or "engine" in options:
        raise UserError("a step cannot run another pipeline, or use another lake or engine.")
    options = {key.replace("-", "_"): value for key, value in options.items() if value not in _UNSET}
    if issubclass(job_named(command), RememberingJob):
        if "reset" in options or "forget" in options:
            raise UserError("a step uses no remembered settings, so it takes neither reset nor forget.")
        options["reset"] = True
    return build(command, options | {"lake": lake})
