"""A shorter way through numba and LLVM than numba's own, for the sake of the first run.

numba optimises each function three times, and makes machine code even of a helper that only ever
runs inside other functions. Here a kernel is optimised once, together with its helpers.

Kernels have no closures, comprehensions or `with`, so the passes for those are left out.
"""

import copy
import functools
from typing import Any

import llvmlite.binding as llvm
from numba import types
from numba.core import codegen, compiler, compiler_machinery, typed_passes, untyped_passes

from ocrtrain.compiled.lowering import ShortLowering
from ocrtrain.compiled.stand_ins import put_stand_ins

# How the names of numba's code to unpack Python's arguments begin. It is not worth optimising.
_WRAPPER = "_ZN7cpython"


class _KernelLibrary(codegen.JITCodeLibrary):  # type: ignore[misc]
    def add_ir_module(self, module: Any) -> None:
        for function in module.functions:
            if function.name.startswith(_WRAPPER) and not function.is_declaration:
                function.attributes.add("noinline")
                function.attributes.add("optnone")
        super().add_ir_module(module)

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self.codegen._data_layout

    def _pass_builder(self) -> Any:
        tuning = llvm.create_pipeline_tuning_options(speed_level=2)
        # Unrolled loops would be most of the code. The one that needs it is unrolled in tile.py.
        tuning.loop_unrolling = tuning.loop_interleaving = False
        tuning.loop_vectorization = True
        return llvm.create_pass_builder(self.codegen._tm, tuning)

    def _optimize_final_module(self) -> None:
        builder = self._pass_builder()
        passes = builder.getModulePassManager()
        passes.add_refprune_pass()  # numba's own, which removes needless counting of references
        passes.run(self._final_module, builder)


class _HelperLibrary(_KernelLibrary):
    def _optimize_final_module(self) -> None:
        """Keeps the code for the kernels that link to it, and leaves none to be compiled."""
        self._shared_module = self._final_module.clone()
        for module, linkage in (
            (self._shared_module, llvm.Linkage.linkonce_odr),
            (self._final_module, llvm.Linkage.internal),
        ):
            for function in module.functions:
                if not function.is_declaration:
                    function.linkage = linkage
        passes = llvm.create_new_module_pass_manager()
        passes.add_global_dead_code_eliminate_pass()
        passes.run(self._final_module, self._pass_builder())


@compiler_machinery.register_pass(mutates_CFG=False, analysis_only=False)
class _StandIns(compiler_machinery.FunctionPass):  # type: ignore[misc]
    _name = "ocrtrain_stand_ins"

    def __init__(self) -> None:  # It is abstract in numba.
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        put_stand_ins(state.func_ir)
        return True


@compiler_machinery.register_pass(mutates_CFG=True, analysis_only=False)
class _Lowering(typed_passes.BaseNativeLowering):  # type: ignore[misc]
    _name, lowering_class = "ocrtrain_lowering", ShortLowering


@functools.cache
def _remembering(typing_context: Any) -> Any:
    """A copy that works out each operator's type only once. numba tries every rule every time."""
    copied, known = copy.copy(typing_context), {}

    def resolve(function: Any, arguments: Any, named: Any) -> Any:
        if named or not isinstance(function, types.Function):
            return typing_context.resolve_function_type(function, arguments, named)
        if (key := (function, *arguments)) not in known:
            known[key] = typing_context.resolve_function_type(function, arguments, named)
        return known[key]

    copied.resolve_function_type = resolve
    return copied


class Pipeline(compiler.Compiler):  # type: ignore[misc]
    """For numba's option `pipeline_class`."""

    def define_pipelines(self) -> list[Any]:
        manager = compiler_machinery.PassManager("ocrtrain")
        for step in (
            untyped_passes.TranslateByteCode,
            untyped_passes.FixupArgs,
            untyped_passes.IRProcessing,
            _StandIns,
            untyped_passes.GenericRewrites,
            untyped_passes.ReconstructSSA,
            typed_passes.NopythonTypeInference,
            typed_passes.PreLowerStripPhis,
            # It marks where references are dropped.
            *([typed_passes.IRLegalization] if self.state.flags.nrt else []),
            _Lowering,
            typed_passes.NoPythonBackend,
        ):
            manager.add_pass(step)
        manager.finalize()
        return [manager]

    def compile_extra(self, function: Any) -> Any:
        state = self.state
        state.typingctx = _remembering(state.typingctx)
        kind = _HelperLibrary if state.flags.forceinline else _KernelLibrary
        state.library = kind(state.targetctx.codegen(), function.__qualname__)
        state.library.enable_object_caching()
        return super().compile_extra(function)
