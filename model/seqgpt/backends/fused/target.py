"""The CPU that kernels are compiled for, and compiling them."""

import ctypes
from dataclasses import dataclass
from functools import cache
from typing import Any

from llvmlite import binding

from seqgpt.backends.fused.code import Code
from seqgpt.system.cpu import KERNEL_FEATURES


@dataclass(frozen=True)
class Target:
    """An x86 CPU's instructions, in LLVM's names."""

    features: frozenset[str]

    @property
    def lanes(self) -> int:
        """Floats in a vector register. With 16 there are 32 registers, and with 8 half as many."""
        return 16 if "avx512bw" in self.features else 8

    def machine(self) -> Any:
        binding.initialize_native_target()
        binding.initialize_native_asmprinter()
        features = ",".join(f"+{feature}" for feature in sorted(self.features))
        # A named CPU would bring in features of its own, which a virtual machine may have hidden.
        return binding.Target.from_default_triple().create_target_machine(
            "x86-64", features, opt=2, jit=True
        )


@cache
def host() -> Target:
    """Raises where kernels cannot run, as under a policy that forbids making machine code."""
    features = binding.get_host_cpu_features()
    present = frozenset(name for name, is_present in features.items() if is_present)
    if not present >= KERNEL_FEATURES:
        raise RuntimeError("this CPU has no AVX2")
    binding.check_jit_execution()
    return Target(present)


def optimized(code: Code, machine: Any) -> Any:
    """Kernels come unrolled and in vectors, so only their variables need moving into registers."""
    module = binding.parse_assembly(code.finish())
    module.verify()
    passes = binding.create_new_module_pass_manager()
    passes.add_sroa_pass()
    passes.add_simplify_cfg_pass()
    passes.add_loop_rotate_pass()
    passes.run(module, binding.create_pass_builder(machine, binding.PipelineTuningOptions()))
    return module


class Compiled:
    """A function in machine code, which lives as long as this object."""

    def __init__(self, code: Code) -> None:
        machine = host().machine()
        self._engine = binding.create_mcjit_compiler(optimized(code, machine), machine)
        self._engine.finalize_object()
        self.address: int = self._engine.get_function_address(code.name)


def address_of(library: ctypes.CDLL, function: str) -> int:
    return ctypes.c_void_p.from_buffer(getattr(library, function)).value or 0
