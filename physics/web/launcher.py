"""Running a game's main.py in a web page. As under pygbag, `await asyncio.sleep(0)` waits for the next frame."""

import ast
import asyncio
import sys
from collections.abc import Awaitable, Callable
from inspect import CO_COROUTINE
from pathlib import Path
from types import CodeType
from typing import Any


class AwaitInPlaceOfRun(ast.NodeTransformer):
    """A page cannot block, so `asyncio.run(main())` outside any function becomes `await main()`."""

    def visit_Call(self, node: ast.Call) -> ast.expr:
        self.generic_visit(node)
        if ast.unparse(node.func) == "asyncio.run" and node.args:
            return ast.copy_location(ast.Await(node.args[0]), node)
        return node

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.stmt:
        return node


def compiled_main(source: bytes) -> CodeType:
    """Compile main.py to a coroutine's code, and refuse one that would freeze the page."""
    tree = AwaitInPlaceOfRun().visit(ast.parse(source, "main.py"))
    code: CodeType = compile(tree, "main.py", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
    if not code.co_flags & CO_COROUTINE:
        raise ValueError(
            "main.py would freeze the page. Put its loop in `async def main()`, with `await asyncio.sleep(0)` in each "
            "frame, and end the file with `asyncio.run(main())`"
        )
    return code


async def launch(arguments: list[str], next_frame: Callable[[], Awaitable[object]]) -> None:
    """Run the main.py of the current folder to its end."""
    timed_sleep = asyncio.sleep

    async def sleep(delay: float, result: Any = None) -> Any:
        await (timed_sleep(delay) if delay > 0 else next_frame())
        return result

    asyncio.sleep = sleep
    sys.argv = ["main.py", *arguments]
    names = vars(sys.modules["__main__"])
    names["__file__"] = str(Path("main.py").resolve())
    try:
        await eval(compiled_main(Path("main.py").read_bytes()), names)
    except SystemExit as end:
        if end.code:
            raise RuntimeError(end.code) from None
