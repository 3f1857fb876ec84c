"""Linear layers with weights packed for this CPU. Inputs and outputs stay float32.

The packed kernels are private to torch and x86 only, so nothing else in the project names them.
"""

import platform

import torch
from torch import Tensor, nn
from transformers.pytorch_utils import Conv1D

_X86 = platform.machine().lower() in ("x86_64", "amd64")
# Half of float16's smallest step: weights stored as bfloat16 move by no more than this.
_HALF_ROUNDING = 2**-25

# Outside this context, each call probes its packed weights for overrides by way of a C++ exception.
direct_calls = torch._C.DisableTorchFunction


class PackedLinear(nn.Module):
    def __init__(self, weight: Tensor, bias: Tensor | None = None) -> None:
        super().__init__()
        weight = weight.detach().float().contiguous()
        bias = None if bias is None else bias.detach().float()
        packable = _X86 and weight.device.type == "cpu"
        if packable and "fbgemm" in torch.backends.quantized.supported_engines and _fits_float16(weight):
            half, multiply = (
                torch.ops.quantized.linear_prepack_fp16(weight, bias),
                torch.ops.quantized.linear_dynamic_fp16.default,
            )
            self.forward = lambda x: multiply(x, half)
        elif packable and torch.backends.mkldnn.is_available():
            full = torch.ops.mkldnn._reorder_linear_weight(weight, None)
            self.forward = lambda x: torch.ops.mkldnn._linear_pointwise(x, full, bias, "none", [], "")
        else:
            self.forward = lambda x: nn.functional.linear(x, weight, bias)


def _fits_float16(weight: Tensor) -> bool:
    return bool(weight.half().float().sub_(weight).abs_().max() <= _HALF_ROUNDING)


def pack_layers(module: nn.Module) -> None:
    for name, child in module.named_children():
        if isinstance(child, nn.Linear):
            setattr(module, name, PackedLinear(child.weight, child.bias))
        elif isinstance(child, Conv1D):
            setattr(module, name, PackedLinear(child.weight.T, child.bias))
        else:
            pack_layers(child)
