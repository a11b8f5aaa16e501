import importlib
import pkgutil
import re
from pathlib import Path
from string import Formatter

import pytest

import seqgpt
import seqgpt_webui
from seqgpt import messages
from seqgpt.phrase import Message, Phrase, translate
from seqgpt_webui.pages import page, words

MODULES = [
    importlib.import_module(module.name)
    for package in (seqgpt, seqgpt_webui)
    for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}.")
    if module.name.endswith(("messages", "words"))
]
PHRASES = [v for module in MODULES for v in vars(module).values() if isinstance(v, Phrase)]


def placeholders(template):
    return {name for _, name, _, _ in Formatter().parse(template) if name}


def test_both_languages_take_the_same_values():
    assert [p.en for p in PHRASES if placeholders(p.en) != placeholders(p.zh)] == []


def test_no_phrase_hides_another_of_its_name():
    names = [name for module in page.WORDINGS for name in vars(module) if name.isupper()]
    assert len(names) == len(page.PHRASES)


def test_every_message_is_recognised_as_itself():
    for message in (phrase for phrase in PHRASES if isinstance(phrase, Message)):
        values = {name: f"<{name}>" for name in placeholders(message.en)}
        assert translate(message(**values), "zh") == message("zh", **values)


def test_a_message_inside_another_is_translated_too():
    text = messages.STILL_LOADING(detail=messages.WARMING_UP())
    assert translate(text, "zh").endswith("当前：正在预热")
    assert translate("Anything {else}", "zh") == "Anything {else}"


@pytest.mark.parametrize("template", sorted(Path(words.__file__).parent.glob("templates/*.html")))
def test_templates_name_phrases_that_exist_and_escape_everything(template):
    text = template.read_text()
    assert [
        n for n in re.findall(r"say\(\"(\w+)\"[,)]", text) if n.upper() not in page.PHRASES
    ] == []
    assert "safe" not in re.findall(r"\| *(\w+)", text)
