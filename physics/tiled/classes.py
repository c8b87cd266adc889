"""The values of custom properties, with the defaults that a project's classes give them."""

from pathlib import PurePosixPath
from typing import Any

from physics.tiled.documents import Documents


class Classes:
    """Those of one project. Tiled shows their members as properties, but saves only those that were changed."""

    def __init__(self, documents: Documents) -> None:
        self.documents = documents
        self.definitions: dict[str, Any] = {}
        self.found: dict[str, tuple[dict[str, Any], int]] = {}  # the members of each, and their length as text

    def learn(self, project: dict[str, Any]) -> None:
        kinds = project.get("propertyTypes", ())
        self.definitions = {kind["name"]: kind.get("members", ()) for kind in kinds if kind.get("type") == "class"}

    def members(self, name: Any) -> dict[str, Any]:
        """Give the members of a class, or none if the project has no such class."""
        if name not in self.definitions:
            return {}
        if name not in self.found:
            members = self.properties({"properties": self.definitions[name]})
            self.found[name] = members, len(repr(members))
        members, length = self.found[name]
        self.documents.spend(length)  # as if each use were written out
        return members

    def properties(self, owner: dict[str, Any]) -> dict[str, Any]:
        """Give those that were saved with a layer, an object, a tile or a tileset."""
        listed = owner.get("properties", ())
        if isinstance(listed, dict):  # as before Tiled 1.2
            types = owner.get("propertytypes", {})
            listed = [{"name": name, "type": types.get(name), "value": value} for name, value in listed.items()]
        return {str(entry["name"]): self._value(entry) for entry in listed}

    def _value(self, entry: dict[str, Any]) -> Any:
        """Read a property or an item of a list. The changed members of a class have no type, so a colour is text."""
        kind = entry.get("type")
        value = entry.get("value", "")
        if isinstance(value, dict):
            defaults = self.members(entry.get("propertytype") or entry.get("propertyType"))
            return _changed(defaults, {name: self._value({"value": member}) for name, member in value.items()})
        if isinstance(value, list):
            items = (item if isinstance(item, dict) and "value" in item else {"value": item} for item in value)
            return [self._value(item) for item in items]
        if kind == "color" and value:
            alpha, red, green, blue = bytes.fromhex(value.removeprefix("#").rjust(8, "f"))
            return [red, green, blue, alpha]
        if kind == "file" and value:
            return PurePosixPath(value).as_posix()
        if kind in ("int", "object"):
            return round(value or 0)
        return float(value or 0) if kind == "float" else value


def _changed(default: Any, change: Any) -> Any:
    if not (isinstance(default, dict) and isinstance(change, dict)):
        return change
    return default | {name: _changed(default.get(name), value) for name, value in change.items()}
