import ast
import importlib
import json
import pickle
import pkgutil
import re
from pathlib import Path
from string import Formatter

import pytest
from pydantic import TypeAdapter

import seqgpt
import seqgpt_supervisor
import seqgpt_webui
from seqgpt.wording import messages
from seqgpt.wording.format_1 import recognise
from seqgpt.wording.phrase import BY_CODE, WITH_CODES, Phrase, Said, from_data
from seqgpt_webui.languages import LANGUAGES, catalogue, in_words
from seqgpt_webui.pages import page, words

MODULES = [
    importlib.import_module(module.name)
    for package in (seqgpt, seqgpt_supervisor, seqgpt_webui)
    for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}.")
    if module.name.endswith(("messages", "words"))
]


def placeholders(template):
    return {name for _, name, _, _ in Formatter().parse(template) if name}


def phrases_in_the_source():
    """Each one's context and English words."""
    found = set()
    for package in (seqgpt, seqgpt_supervisor, seqgpt_webui):
        sources = (path.read_text() for path in Path(package.__file__).parent.rglob("*.py"))
        for node in (
            n for source in sources if "Phrase(" in source for n in ast.walk(ast.parse(source))
        ):
            if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "Phrase":
                found.add(
                    (node.keywords[0].value.value if node.keywords else "", node.args[0].value)
                )
    return found - {("", "")}


@pytest.mark.parametrize("language", LANGUAGES[1:])
def test_a_catalogue_has_every_phrase_and_no_other_with_the_same_values(language):
    translated = catalogue(language)
    assert sorted(phrases_in_the_source() ^ translated.keys()) == []
    assert [
        key for key, words in translated.items() if placeholders(key[1]) != placeholders(words)
    ] == []


def test_no_two_messages_have_one_code():
    modules = (module for module in MODULES if module.__name__.endswith("messages"))
    phrases = [p for module in modules for p in vars(module).values() if isinstance(p, Phrase)]
    assert [phrase.code for phrase in phrases if BY_CODE[phrase.code] is not phrase] == []


def test_no_phrase_hides_another_of_its_name():
    names = [name for module in page.WORDINGS for name in vars(module) if name.isupper()]
    assert len(names) == len(page.PHRASES)


def test_every_message_keeps_its_code_on_its_way():
    said = TypeAdapter(Said)
    for phrase in (p for m in MODULES if m.__name__.endswith("messages") for p in vars(m).values()):
        if isinstance(phrase, Phrase):
            values = {name: f"<{name}>" for name in placeholders(phrase.english)}
            stored = said.validate_json(said.dump_json(phrase(**values), context=WITH_CODES))
            for arrived in (stored, pickle.loads(pickle.dumps(stored)), recognise(str(stored))):
                assert in_words(arrived, "zh") == catalogue("zh")[
                    phrase.context, phrase.english
                ].format(**values)
            assert json.loads(said.dump_json(stored)) == phrase.english.format(**values)


def test_a_message_inside_another_is_put_into_words_and_a_users_text_is_not():
    assert in_words(messages.STILL_LOADING(detail=messages.WARMING_UP()), "zh").endswith("正在预热")
    assert in_words(messages.STILL_LOADING(detail="Warming up"), "zh").endswith("Warming up")
    assert not messages.WARMING_UP.matches("Warming up")


def test_a_stored_message_whose_code_has_gone_still_shows():
    assert from_data({"code": "gone", "arguments": {}, "text": "It was so."}) == "It was so."


@pytest.mark.parametrize("template", sorted(Path(words.__file__).parent.glob("templates/*.html")))
def test_templates_name_phrases_that_exist_and_escape_everything(template):
    text = template.read_text()
    assert [
        n for n in re.findall(r"say\(\"(\w+)\"[,)]", text) if n.upper() not in page.PHRASES
    ] == []
    assert "safe" not in re.findall(r"\| *(\w+)", text)
