"""`label-sets.sqlite3`, whose sets came before projects."""

import hashlib
import json
from pathlib import Path

from seqgpt.codebook.book import Codebook
from seqgpt_webui.store.database import connect, version_of
from seqgpt_webui.store.project import Project, ProjectSettings


def upgrade_label_sets(path: Path, projects: Path) -> None:
    """Each becomes a project, and then the file goes. After a kill it goes on where it was."""
    if not path.exists():
        return
    version_of(path, newest=1)
    with connect(path) as database:
        sets = database.execute("SELECT owner, name, labels, fields FROM label_sets").fetchall()
    for owner, name, labels, fields in sets:
        folder = projects / hashlib.sha256(f"{owner} {name}".encode()).hexdigest()[:16]
        codebook = Codebook.from_form({"labels": json.loads(labels), "fields": json.loads(fields)})
        if not folder.exists():
            Project.create(folder, ProjectSettings(name, codebook, owner))
    path.unlink()
