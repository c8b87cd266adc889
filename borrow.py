"""Takes the counting of references, and the tests for None, out of the C of the engine's unchecked functions.

Cython counts a reference to every object that a local variable or an argument names, and has no directive against it.
In loops over bodies and pairs that is much of the work. A function that neither makes nor stores a reference can borrow
them all instead, as long as each object is held elsewhere while it runs.
"""

import re

FUNCTION = re.compile(r"^static [^\n;]*?__pyx_f_\w+?_compiled_\d*(\w+)\([^\n;]*\) \{\n.*?^\}\n", re.M | re.S)
NONE_TEST = re.compile(
    r"if \(unlikely\([^\n]* == Py_None\)\) \{\n *PyErr_SetString\(PyExc_TypeError, [^\n]*\n *__PYX_ERR[^\n]*\n *\}"
)
LIST_ITEM = re.compile(r"__Pyx_PyList_GET_ITEM_REF\((\w+), (\w+), \w+\);(.*?)__Pyx_GOTREF\(\w+\);", re.S)
OWNING = re.compile(r"__Pyx_X?(GOT|GIVE)REF|__pyx_r = NULL|__Pyx_Raise|__Pyx_GetException")


def borrowing(c_source: str, unchecked: set[str]) -> str:
    """`unchecked` has the functions' names, with a method's class and an underscore before it."""

    def rewritten(function: re.Match[str]) -> str:
        if function[1] not in unchecked:
            return function[0]
        owning = NONE_TEST.sub("", function[0])
        text = LIST_ITEM.sub(r"PyList_GET_ITEM(\1, \2);\3", owning)
        if OWNING.search(text):
            return owning
        text = re.sub(r"__Pyx_X?DECREF_SET\((\w+), ", r"\1 = (", text)
        return re.sub(r"__Pyx_X?(INC|DEC)REF\(", "(void)(", text)

    return FUNCTION.sub(rewritten, c_source)
