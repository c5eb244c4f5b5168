"""A shorter way through LLVM than numba's own, for the sake of the first run.

numba optimises each function three times, and makes machine code even of a helper that only ever
runs inside other functions. Here a kernel is optimised once, together with its helpers.
"""

from typing import Any

import llvmlite.binding as llvm
from numba.core import codegen, compiler


class _KernelLibrary(codegen.JITCodeLibrary):  # type: ignore[misc]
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


class Pipeline(compiler.Compiler):  # type: ignore[misc]
    """For numba's option `pipeline_class`."""

    def compile_extra(self, function: Any) -> Any:
        state = self.state
        kind = _HelperLibrary if state.flags.forceinline else _KernelLibrary
        state.library = kind(state.targetctx.codegen(), function.__qualname__)
        state.library.enable_object_caching()
        return super().compile_extra(function)
