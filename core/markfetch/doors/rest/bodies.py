"""Request bodies, made from the parameters of the tools."""

from collections.abc import Callable, Mapping
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field, create_model, field_validator

from markfetch.doors.toolbox import REST_NAMES
from markfetch.operations.base import Parameters
from markfetch.operations.schema import without_null

ParametersT = TypeVar("ParametersT", bound=Parameters)

_TYPES = {"string": str, "integer": int, "number": float, "boolean": bool, "array": list[str]}
_BOUNDS = {
    "minimum": "ge",
    "maximum": "le",
    "minLength": "min_length",
    "maxLength": "max_length",
    "minItems": "min_length",
    "maxItems": "max_length",
}
# Tool schemas allow one type a parameter, but the tools take these.
_WIDER = {"headers": dict[str, str] | list[str], "engines": list[str] | str, "categories": list[str] | str}


class Body(BaseModel):
    """Only the shape is checked here, so 422 means that the OpenAPI document was not followed.

    What a value means is for the tool to judge. Its verdict travels in a 200, where clients show it.
    """

    model_config = ConfigDict(extra="allow", allow_inf_nan=False)

    @field_validator("*", mode="wrap")
    @classmethod
    def _flags_are_not_numbers(cls, given: object, convert: Callable[[object], object]) -> object:
        """`"5"` is read as 5, since models write numbers so. But `true` is no count, nor 1 a flag."""
        value = convert(given)
        if not isinstance(given, str) and isinstance(given, bool) != isinstance(value, bool):
            raise ValueError("a number and a boolean cannot stand for each other")
        return value

    def arguments(self, parameters: type[ParametersT]) -> ParametersT:
        given = {
            name: vars(self).get(REST_NAMES.get(name, name), vars(self).get(name)) for name in parameters.model_fields
        }
        return parameters.parse(given)

    def warnings(self) -> list[str]:
        """Clients written for other servers send fields of their own, which must not fail the call."""
        unknown = ", ".join(name[:40] for name in list(self.model_extra or ())[:10])
        return [f"Unknown fields were ignored: {unknown}."] if unknown else []


def body_model(
    name: str, *sources: type[Parameters], own: Mapping[str, Any] | None = None, required: tuple[str, ...] = ()
) -> type[Body]:
    """A field for each parameter of `sources`, under its REST name; `own` adds or replaces (type, Field) pairs."""
    fields: dict[str, Any] = {}
    for source in sources:
        schema = source.model_json_schema()
        for parameter, declared in schema["properties"].items():
            needed = parameter in (*schema.get("required", ()), *required)
            fields[REST_NAMES.get(parameter, parameter)] = _field(parameter, declared, needed)
    return create_model(name, __base__=Body, **{**fields, **(own or {})})


def _field(parameter: str, declared: dict[str, Any], needed: bool) -> tuple[Any, Any]:
    declared = without_null(declared)
    kind: Any = Literal[*declared["enum"]] if "enum" in declared else _WIDER.get(parameter, _TYPES[declared["type"]])
    kind = Annotated[kind, Field(**{bound: declared[key] for key, bound in _BOUNDS.items() if key in declared})]
    text = declared.get("description")
    return (kind, Field(description=text)) if needed else (kind | None, Field(None, description=text))
