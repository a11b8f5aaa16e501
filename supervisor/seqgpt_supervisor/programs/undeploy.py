"""Remove a stopped service's replicas from a user's Ray. The argument is its home."""

import sys
from pathlib import Path

from seqgpt.cluster.connection import connect
from seqgpt_supervisor.home import Home
from seqgpt_supervisor.settings import Settings


def main() -> None:
    home = Home(Path(sys.argv[1]))
    if cluster := Settings.stored(home).cluster_options():
        connect(cluster)
        from seqgpt.cluster.deployment import remove

        remove(cluster.app)
    home.deployed.unlink()


if __name__ == "__main__":
    main()
