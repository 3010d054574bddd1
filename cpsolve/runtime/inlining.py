"""Hands Numba the helpers of kernels, in a way that is quicker to compile than `register_jitable`.

That would compile a helper again for each width of integer and each constant among its arguments,
and would make machine code for it that nothing calls.
"""

from collections.abc import Callable
from functools import cache, wraps
from typing import Any

from numba.core import codegen, compiler, registry, types
from numba.extending import lower_builtin, type_callable


class InlinedLibrary(codegen.JITCodeLibrary):
    """Code that is only ever inlined, and so is never turned into machine code of its own."""

    def _finalize_final_module(self) -> None:
        self._finalized = True


def add_helper(function: Callable[..., Any]) -> None:
    """Let kernels call this function. It is given each integer in 64 bits."""
    typing, target = registry.cpu_target.typing_context, registry.cpu_target.target_context
    flags: Any = compiler.Flags()
    flags.forceinline = flags.no_compile = flags.no_rewrites = True
    flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True

    @cache
    def compiled(*given: Any) -> Any:
        library = InlinedLibrary(target.codegen(), function.__name__)
        return compiler.compile_extra(typing, target, function, given, None, flags, {}, library)

    @wraps(function)  # Numba reads the names of the arguments from this.
    def type_a_call(*given: Any) -> Any:
        wide = (types.int64 if isinstance(each, types.Integer) else each for each in given)
        return compiled(*map(types.unliteral, wide)).signature

    def emit_a_call(context: Any, builder: Any, call: Any, values: Any) -> Any:
        context.add_linking_libs([compiled(*call.args).library])
        return context.call_internal(builder, compiled(*call.args).fndesc, call, values)

    type_callable(function)(lambda _: type_a_call)
    lower_builtin(function, types.VarArg(types.Any))(emit_a_call)
