"""Runs the body of a cell magic. IPython's own `run_cell` would swallow an error, and "Run all" would go on."""

import ast
import time
from typing import Any


def run_body(shell: Any, cell: str) -> tuple[object, int]:
    """Its last expression's value, and the exit status of its training.

    The training is the statement that took longest: a `!mkdir` that fails before it, or a `!cp` that works after it,
    says nothing of how it went.
    """
    __tracebackhide__ = True
    source = shell.transform_cell(cell)
    name = shell.compile.cache(source, shell.execution_count)
    statements = shell.transform_ast(shell.compile.ast_parse(source, filename=name)).body
    result, timed = None, [(0.0, 0)]
    for statement in statements:
        if isinstance(statement, ast.Expr):
            code = shell.compile(ast.Expression(statement.value), name, "eval")
        else:
            code = shell.compile(ast.Module([statement], []), name, "exec")
        result, started = None, time.monotonic()  # an earlier value may be a model that fills the GPU
        result = eval(code, shell.user_global_ns, shell.user_ns)
        status = shell.user_ns.get("_exit_code") if _has_shell_line(statement) else 0
        timed.append((time.monotonic() - started, status if isinstance(status, int) else 0))
    return result, max(timed)[1]


def _has_shell_line(statement: ast.stmt) -> bool:
    attributes = (node for node in ast.walk(statement) if isinstance(node, ast.Attribute))
    return any(node.attr == "system" and ast.unparse(node.value) == "get_ipython()" for node in attributes)
