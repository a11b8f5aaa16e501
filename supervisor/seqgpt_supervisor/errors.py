"""Failures of starting and stopping the service."""

from seqgpt.errors import SeqGPTError


class ServiceError(SeqGPTError):
    """The service cannot be started or reached. The message is one sentence for the admin."""

    type = "service_error"
