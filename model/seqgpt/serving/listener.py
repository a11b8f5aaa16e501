"""A Unix socket that comes back when its file is deleted, as by a cleaner of /tmp."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from pathlib import Path

logger = logging.getLogger(__name__)

_BACKLOG = 2048

Converse = Callable[[asyncio.StreamReader, asyncio.StreamWriter], Awaitable[None]]


class Listener:
    def __init__(self, locate: Callable[[], Path], converse: Converse) -> None:
        """`locate` is asked anew each time, and raises if the socket's folder is not safe."""
        self._locate, self._converse = locate, converse
        self._server: asyncio.Server | None = None
        self._inode = 0

    async def open(self) -> None:
        """Calls that are under way go on."""
        path = self._locate()
        server = await asyncio.start_unix_server(self._converse, path, backlog=_BACKLOG)
        self.close()
        self._server, self._inode = server, path.stat().st_ino

    async def mend(self) -> None:
        """Never raises: the folder may not be back yet, or the disk may be full."""
        try:
            path = self._locate()
            if not (path.exists() and path.stat().st_ino == self._inode):
                await self.open()
                logger.warning("The socket %s had gone, and was made again", path)
        except Exception as error:
            logger.debug("The socket cannot be made again yet: %s", error)

    def close(self) -> None:
        if self._server:
            self._server.close()
