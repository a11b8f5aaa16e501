"""The engine as replicas on Ray Serve. Ray is imported only once a cluster is asked for."""
