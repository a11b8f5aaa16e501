"""Whose failure an exception is. Only an `InvalidInputError` is known to be the text's."""

import logging

from seqgpt.errors import ModelFailedError, SeqGPTError, first_line
from seqgpt.wording import messages

logger = logging.getLogger(__name__)

# torch raises these as `AcceleratorError`, and as a plain `RuntimeError` from cuBLAS and cuDNN.
_ACCELERATOR_SIGNS = (
    "CUDA error",
    "CUDA driver error",
    "CUBLAS_STATUS",
    "CUDNN_STATUS",
    "cuDNN error",
    "HIP error",
    "device-side assert",
)


def is_accelerator_error(error: Exception) -> bool:
    """After one, such as a device-side assert, CUDA fails every later call of the process."""
    if type(error).__name__ == "AcceleratorError":
        return True
    return isinstance(error, RuntimeError) and any(s in str(error) for s in _ACCELERATOR_SIGNS)


def cause_of(error: Exception) -> str:
    """Only the kind of error, unless it is the device's: its message could quote a text."""
    return first_line(error) if is_accelerator_error(error) else type(error).__name__


def as_reportable(error: Exception) -> SeqGPTError:
    if isinstance(error, SeqGPTError):
        return error
    logger.error("The model failed", exc_info=error)
    return ModelFailedError(messages.MODEL_FAILED(cause=cause_of(error)))
