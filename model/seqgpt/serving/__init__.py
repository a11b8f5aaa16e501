"""The process that owns the model, its socket, and its replicas on Ray."""
