"""Remove a stopped service's replicas from a user's Ray. Takes its address and our app's name."""

import sys

from seqgpt.serving.cluster.connection import join


def main(address: str, app: str) -> None:
    join(address)
    from seqgpt.serving.cluster.deployment import remove

    remove(app)


if __name__ == "__main__":
    main(*sys.argv[1:])
