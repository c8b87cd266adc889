"""Writes a Record's `transfer` and `clear_scratch` from its marked fields, for both the interpreter and the build."""

from __future__ import annotations

_MARKS = ("Saved[", "Cached[", "Scratch[")
# A guarded method ends by giving the garbage collector its chance, if a loop of it alone could pile up dropped worlds.
COLLECTING_METHODS = ("__init__", "copy", "__copy__", "__deepcopy__", "add_body")
_ZEROS = {"XY": "(0.0, 0.0)", "XYA": "(0.0, 0.0, 0.0)", "float": "0.0", "bool": "False"}
_TAPE_METHODS = {
    "float": "real",
    "int": "integer",
    "Small": "integer",
    "bool": "truth",
    "XY": "xy",
    "XYA": "xya",
    "Pose": "pose",
}
_SIZES = {
    "float": 1,
    "int": 1,
    "Small": 1,
    "bool": 1,
    "XY": 2,
    "Two": 2,
    "TwoInts": 2,
    "XYA": 3,
    "Pose": 4,
}  # in numbers


def unmarked(annotation: str) -> str:
    return annotation.partition("[")[2][:-1] if annotation.startswith(_MARKS) else annotation


def transfer_source(base: str, annotations: dict[str, str]) -> str:
    """The members to add to a class, as text. There are none if no field is marked."""
    marked = [
        (name, text.split("[")[0], unmarked(text)) for name, text in annotations.items() if text.startswith(_MARKS)
    ]
    if not marked:
        return ""
    lines = [f"SAVED = {tuple(name for name, mark, _ in marked if mark == 'Saved')}"]
    lines += ["@cfunc", "def clear_scratch(self) -> None:", f"    {base}.clear_scratch(self)"]
    lines += [f"    self.{name} = {_ZEROS.get(kind, 0)}" for name, mark, kind in marked if mark == "Scratch"]
    marked = [field for field in marked if field[1] != "Scratch"]
    lines += ["@cfunc", "def transfer(self, tape: Tape) -> None:", f"    {base}.transfer(self, tape)"]
    lines += [f"    tape.make_room({sum(_SIZES.get(kind, 0) for _, _, kind in marked)})"]
    for name, mark, kind in sorted(marked, key=lambda field: field[2].startswith("list[")):  # lists make their own room
        if mark != "Saved":
            lines += [f"    {statement}" for statement in _statements(f"self.{name}", kind)]
        else:
            lines += ["    if not tape.cache_only:", *(f"        {line}" for line in _statements(f"self.{name}", kind))]
    return "\n".join(lines)


def _statements(field: str, kind: str) -> list[str]:
    if kind in ("Two", "TwoInts"):
        return [line for i in (0, 1) for line in _statements(f"{field}[{i}]", "float" if kind == "Two" else "int")]
    if kind.startswith("list["):  # of records, which the owner has made
        return [f"for item in {field}: item.transfer(tape)"]
    return [f"{field} = tape.{_TAPE_METHODS.get(kind, 'reference')}({field})"]
