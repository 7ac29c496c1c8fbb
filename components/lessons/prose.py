"""A lesson's Markdown as markup. Raw HTML stays text, and nothing is fetched from anywhere else."""

import html
import posixpath
from functools import cache, lru_cache
from typing import Any
from urllib.parse import quote, unquote
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from markupsafe import Markup
from mdit_py_plugins.dollarmath import dollarmath_plugin

from ..ui.markup import tag

IMAGES = "lesson-images"  # the path under which they are served
IMAGE_TYPES = {
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".gif": "image/gif",
    ".webp": "image/webp",
    ".svg": "image/svg+xml",
}
MATH_ATTRIBUTES = {
    *(
        "accent",
        "columnalign",
        "depth",
        "display",
        "displaystyle",
        "fence",
        "form",
        "height",
        "linethickness",
    ),
    *("lspace", "mathvariant", "maxsize", "minsize", "movablelimits", "rspace", "stretchy", "width"),
}


@cache
def _renderer(version: int) -> MarkdownIt:
    if version == 1:
        return MarkdownIt("js-default").disable("image")
    markdown = MarkdownIt("js-default").use(
        dollarmath_plugin, allow_labels=False, allow_space=False, allow_digits=False, renderer=_typeset
    )
    markdown.add_render_rule("image", _image)
    return markdown


def _typeset(latex: str, options: dict[str, Any]) -> str:
    try:
        return _mathml(convert_to_element(latex, display="block" if options["display_mode"] else "inline"))
    except Exception:  # the converter's errors have no common class
        return tag("code", latex)


def _mathml(element: Element) -> Markup:
    """The converter's own text would let markup inside a formula's words through."""
    attributes = {name: value for name, value in element.attrib.items() if name in MATH_ATTRIBUTES}
    text = html.unescape(element.text or "")
    return tag(
        element.tag + ".word" * (element.tag == "mi" and len(text) > 1),
        text,
        map(_mathml, element),
        **attributes,
    )


def _path(token: Any) -> str:
    return posixpath.normpath(unquote(token.attrs["src"]))


def _image(_: Any, tokens: list[Any], index: int, options: Any, env: dict[str, str]) -> str:
    return tag(
        "img",
        src=f"{IMAGES}/{quote(env['lesson'], safe='')}/{quote(_path(tokens[index]))}",
        alt=tokens[index].content,
    )


def image_paths(line: str) -> list[str]:
    return [
        _path(token) for token in _renderer(2).parseInline(line)[0].children or () if token.type == "image"
    ]


@lru_cache(maxsize=1024)
def prose(markdown: str, lesson: str = "", version: int = 1, inline: bool = False) -> Markup:
    renderer = _renderer(version)
    return Markup((renderer.renderInline if inline else renderer.render)(markdown, {"lesson": lesson}))
