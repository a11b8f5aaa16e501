"""How translation models want to be asked. The prompts are those of their model cards."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from seqgpt.codebook.questions import Translate
from seqgpt.errors import InvalidInputError
from seqgpt.wording import messages

TranslatorName = Literal["auto", "hy-mt2", "hy-mt", "hunyuan-mt", "t5", "chat", "none"]


class Names(NamedTuple):
    english: str
    chinese: str


_TABLE = """
    zh Chinese 中文, en English 英语, fr French 法语, pt Portuguese 葡萄牙语, es Spanish 西班牙语,
    ja Japanese 日语, tr Turkish 土耳其语, ru Russian 俄语, ar Arabic 阿拉伯语, ko Korean 韩语,
    th Thai 泰语, it Italian 意大利语, de German 德语, vi Vietnamese 越南语, ms Malay 马来语,
    id Indonesian 印尼语, tl Filipino 菲律宾语, hi Hindi 印地语,
    pl Polish 波兰语, cs Czech 捷克语, nl Dutch 荷兰语, km Khmer 高棉语, my Burmese 缅甸语,
    fa Persian 波斯语, gu Gujarati 古吉拉特语, ur Urdu 乌尔都语, te Telugu 泰卢固语,
    mr Marathi 马拉地语, he Hebrew 希伯来语, bn Bengali 孟加拉语, ta Tamil 泰米尔语,
    uk Ukrainian 乌克兰语, bo Tibetan 藏语, kk Kazakh 哈萨克语, mn Mongolian 蒙古语,
    ug Uyghur 维吾尔语, yue Cantonese 粤语, ro Romanian 罗马尼亚语,
    zh-Hant Traditional Chinese 繁体中文
"""
LANGUAGES = {
    code: Names(" ".join(english), chinese)
    for code, *english, chinese in map(str.split, _TABLE.split(","))
}
AUTO = "auto"

_CODES = {name.casefold(): code for code, names in LANGUAGES.items() for name in (code, *names)}
_CODES |= {
    "zh-tw": "zh-Hant",
    "zh-hk": "zh-Hant",
    "英文": "en",
    "日文": "ja",
    "简体中文": "zh",
    "": AUTO,
    AUTO: AUTO,
}
_CHINESE = ("zh", "zh-Hant", "yue")
_HUNYUAN_LANGUAGES = tuple(code for code in LANGUAGES if code != "ro")


@dataclass(frozen=True)
class Translator:
    name: TranslatorName
    sources: tuple[str, ...]
    targets: tuple[str, ...]
    # From a text and the codes of its language and of the one wanted.
    prompt: Callable[[str, str, str], str]
    # Whether it gains from seeing several sentences at once. T5 drops all but the first.
    takes_passages: bool
    # A model made for nothing else is not offered for labels and fields.
    only_translates: bool
    # Whether its chat template is to open the model's turn. The older Hunyuan cards say no.
    adds_generation_prompt: bool = True
    # For a model on a server that cannot be kept from reasoning first.
    reasoning_tokens: int = 0


def language_pair(
    question: Translate, sources: Sequence[str], targets: Sequence[str]
) -> tuple[str, str]:
    """The codes for languages given as codes, such as `en-US`, or by their names."""
    source, target = _code(question.source), _code(question.target)
    if source not in (AUTO, *sources) or target not in targets or source == target:
        asked = {"source": question.source[:40] or AUTO, "target": question.target[:40]}
        raise InvalidInputError(
            messages.NO_SUCH_PAIR(**asked, sources=", ".join(sources), targets=", ".join(targets))
        )
    return source, target


def choose_translator(wanted: TranslatorName, description: str) -> Translator | None:
    """`description` is whatever names the model: its id, its folder, its type."""
    if wanted != "auto":
        return _TRANSLATORS.get(wanted)
    named = (name for name, sign in _SIGNS.items() if re.search(sign, description.lower()))
    return _TRANSLATORS.get(next(named, "none"))


def _code(given: str) -> str:
    name = given.strip().casefold().replace("_", "-")
    return _CODES.get(name) or _CODES.get(name.partition("-")[0] or "?", "")


def _hunyuan(name: TranslatorName, with_chinese: str, without: str) -> Translator:
    def prompt(text: str, source: str, target: str) -> str:
        looks_chinese = re.search("[\u4e00-\u9fff]", text) and not re.search(
            "[\u3040-\u30ff]", text
        )
        if source in _CHINESE or target in _CHINESE or (source == AUTO and looks_chinese):
            return f"{with_chinese.format(LANGUAGES[target].chinese)}\n\n{text}"
        return f"{without.format(LANGUAGES[target].english)}\n\n{text}"

    return Translator(
        name,
        _HUNYUAN_LANGUAGES,
        _HUNYUAN_LANGUAGES,
        prompt,
        takes_passages=True,
        only_translates=True,
        adds_generation_prompt=name == "hy-mt2",
    )


_SEGMENT = "Translate the following segment into {}, without additional explanation."
_RESULT_ONLY = "将以下文本翻译为{}，注意只需要输出翻译后的结果，不要额外解释："
# The first that fits a name decides. In `HY-MT-7B` the digit is a size and no version.
_SIGNS = {
    "hy-mt2": r"hy[-_]?mt([2-9]|[-_]2(?![\d.]*b))",
    "hy-mt": r"hy[-_]?mt|hunyuan[-_]?mt[-_]?1\.5",
    "hunyuan-mt": r"hunyuan.*mt",
    "t5": r"^t5 ",
}
_TRANSLATORS = {
    "hunyuan-mt": _hunyuan("hunyuan-mt", "把下面的文本翻译成{}，不要额外解释。", _SEGMENT),
    "hy-mt": _hunyuan("hy-mt", _RESULT_ONLY, _SEGMENT),
    "hy-mt2": _hunyuan(
        "hy-mt2",
        _RESULT_ONLY,
        "Translate the following text into {}. Note that you should only output the translated "
        "result without any additional explanation:",
    ),
    "t5": Translator(
        "t5",
        ("en",),
        ("de", "fr", "ro"),
        lambda text, _, target: f"translate English to {LANGUAGES[target].english}: {text}",
        takes_passages=False,
        only_translates=False,
    ),
    "chat": Translator(
        "chat",
        tuple(LANGUAGES),
        tuple(LANGUAGES),
        lambda text, _, target: f"{_SEGMENT.format(LANGUAGES[target].english)}\n\n{text}",
        takes_passages=True,
        only_translates=False,
    ),
}


def is_first_t5(model: str) -> bool:
    """Unlike Flan-T5 it never learnt to follow instructions, although it can be asked."""
    return bool(re.search(r"(^|/)t5-(small|base|large|3b|11b)/?$", model.lower()))
