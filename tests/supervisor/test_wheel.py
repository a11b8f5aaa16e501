"""The built wheel, in an environment of its own that borrows only the dependencies."""

import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from seqgpt_supervisor.rpc import WEB

ROOT = Path(__file__).parents[2]


@pytest.mark.slow
def test_the_wheel_serves_the_page_and_answers(own_service, tmp_path):
    def pip(*words):
        subprocess.run([sys.executable, "-m", "pip", "--quiet", *words], check=True)

    environment = tmp_path / "新 环境"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", environment], check=True)
    pip("wheel", "--no-deps", "--wheel-dir", tmp_path, ROOT)
    pip("--python", environment / "bin" / "python", "install", "--no-deps", *tmp_path.glob("*.whl"))
    (packages,) = environment.glob("lib/*/site-packages")
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))

    own_service.bin = environment / "bin"
    service = own_service.up()
    assert service.process(WEB).cmdline()[0].startswith(str(environment))
    located = service.run("-c", "import seqgpt_webui as s; print(s.__file__)", program="python")
    assert located.stdout.startswith(str(packages))
    for path in ("/", "/zh/"):
        assert "SeqGPT" in service.http.get(path).text
    answer = service.post("/run", data=["苹果公司发布iPhone", ["财经", "科技"]])
    assert answer.json() == {"data": ["科技"]}
