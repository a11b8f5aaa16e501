"""What keeps a start short: the imports and the work that each process leaves out."""

import gc
import subprocess
import sys

import pytest

import seqgpt
from seqgpt.system.garbage import lasting_objects
from seqgpt_webui.cli.main import create_app


def printed(code):
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


def test_a_child_process_imports_no_codebook():
    assert "seqgpt.codebook" not in printed("import sys, seqgpt_webui.child; print(*sys.modules)")


def test_up_imports_nothing_that_reads_files():
    code = "import sys, seqgpt_webui.cli.main as m; m.create_app('up'); print(*sys.modules)"
    assert {"numpy", "openpyxl", "seqgpt_webui.store"}.isdisjoint(printed(code))


@pytest.mark.parametrize("first_word", ["", "--help", "upp"])
def test_help_and_a_misspelt_command_see_every_command(first_word):
    assert {"up", "eval"} < {x.name for x in create_app(first_word).registered_commands}


def test_the_librarys_names_are_listed_and_no_others_are_made_up():
    assert set(seqgpt.__all__) < set(dir(seqgpt))
    assert all(getattr(seqgpt, name).__name__ == name for name in seqgpt.__all__)
    assert not hasattr(seqgpt, "Engine")


def test_a_load_that_fails_leaves_the_collector_as_it_was():
    usual = gc.get_threshold()
    with pytest.raises(MemoryError), lasting_objects():
        raise MemoryError
    assert gc.get_threshold() == usual


@pytest.mark.slow
def test_gradio_makes_no_type_stubs():
    """Making one cuts a class out of its source, which is broken here on purpose."""
    code = """
import ast
from seqgpt_webui.pages.type_stubs import skip_type_stubs
skip_type_stubs()
ast.get_source_segment = None
import gradio
print(gradio.Button("Go").value)
"""
    assert printed(code) == ["Go"]
