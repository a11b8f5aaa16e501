"""Vega-Lite charts as SVG and PNG, by vl-convert. Functions are for a child process."""

from functools import cache
from importlib import resources
from typing import Any

Spec = dict[str, Any]

# It comes with a package, so that a picture has Chinese on any machine. A browser may use its own.
FONT = "Noto Sans CJK SC, system-ui, sans-serif"
_PNG_SCALE = 2


def as_svg(spec: Spec) -> str:
    """Its text has the colour of the text around it."""
    return str(_converter().vegalite_to_svg(spec, allowed_base_urls=[]))


def as_png(spec: Spec) -> bytes:
    return bytes(_converter().svg_to_png(as_svg(spec | {"background": "white"}), scale=_PNG_SCALE))


@cache
def _converter() -> Any:
    import vl_convert  # here, so that the web process does without it

    vl_convert.register_font_directory(str(resources.files("noto_cjk_sans_otc")))
    return vl_convert
