"""The `name: value` lines of a lesson file, read as YAML and checked against a schema."""

import re
from pathlib import Path
from typing import Annotated, Any, TypeVar

import yaml
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from gibbs_lab.course.lesson import VERSION, LessonError

Settings = dict[str, bool | int | float | str]


def _listed(value: Any) -> Any:
    return [name.strip() for name in value.split(",")] if isinstance(value, str) else value


#: `[a, b]`, or just `a, b`.
Names = Annotated[tuple[str, ...], BeforeValidator(_listed)]


class Fields(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)


class HeadFields(Fields):
    version: int
    title: str
    misconception: str = ""
    minutes: int = Field(10, ge=1)
    settings: Settings = {}


class PlotFields(Fields):
    settings: Settings = {}
    cards: Names = Field(min_length=1)
    controls: Names = ()
    then: Settings = {}


class TaskFields(Fields):
    goal: str
    solution: Settings


F = TypeVar("F", bound=Fields)


def line_of(name: object, text: str, first_line: int) -> int:
    """The line on which the field `name` stands, or else the first."""
    found = re.search(rf"(?:^|[\s{{,]){re.escape(str(name))}\s*:", text)
    return first_line + (text.count("\n", 0, found.end()) if found else 0)


def read_fields(schema: type[F], text: str, path: Path, first_line: int) -> F:
    try:
        values = yaml.safe_load(text) or {}
    except (yaml.YAMLError, ValueError) as error:
        mark = getattr(error, "problem_mark", None)
        line = first_line + min(mark.line if mark else 0, text.rstrip().count("\n"))
        raise LessonError(
            path,
            line,
            f"This is not valid YAML ({getattr(error, 'problem', error)}). Close every bracket, "
            "indent with spaces, and put quotes round text that has a colon.",
        ) from None
    if not isinstance(values, dict):
        names = ", ".join(schema.model_fields)
        raise LessonError(path, first_line, f"Start with “name: value” lines for {names}.")
    if "version" in schema.model_fields and values.get("version") != VERSION:
        raise LessonError(
            path,
            line_of("version", text, first_line),
            f"This Gibbs Lab reads lessons that say “version: {VERSION}”.",
        )
    try:
        return schema.model_validate(values)
    except ValidationError as error:
        # A misspelt name is also a missing one, and the misspelling is the one to point at.
        first = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
        name = first["loc"][0]
        message = {
            "missing": f"A line “{name}: …” is missing.",
            "extra_forbidden": f"“{name}” is not one of {', '.join(schema.model_fields)}.",
            "dict_type": f"Write “{name}” as {{name: value, name: value}}.",
        }.get(first["type"], f"“{name}” is not usable: {first['msg']}.")
        raise LessonError(path, line_of(name, text, first_line), message) from None
