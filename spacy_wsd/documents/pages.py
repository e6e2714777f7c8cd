"""Extract the prose of HTML and Markdown, as paragraphs separated by empty lines."""

import re
from typing import NamedTuple

from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser

from ..text.markup import BLOCK_TAGS
from ..text.normalization import PARAGRAPH_BREAK

_NON_PROSE_SELECTOR = (
    "head, script, style, noscript, template, nav, pre, svg, math, rt, select, textarea, iframe, "
    "[hidden]"
)
_INLINE_CODE_SELECTOR = "code, kbd, samp"
_BLOCK_SELECTOR = ", ".join(BLOCK_TAGS.split("|"))
# Private-use characters, which survive the collapsing of whitespace.
_PARAGRAPH_MARK, _LINE_MARK = "\ue000", "\ue001"
_FRONT_MATTER_PATTERN = re.compile(r"\A---\n\w[^\n]*:.{0,10000}?\n---\n", re.DOTALL)


class Prose(NamedTuple):
    """The text of a page, and its first heading if it has one."""

    text: str
    title: str | None


def extract_html(html: str | bytes) -> Prose:
    """Return the prose of `html`. Bytes are decoded as the page declares, or else as UTF-8."""
    tree = LexborHTMLParser(html, encoding=True)
    # In reverse, so that a nested match is removed before its ancestor.
    for node in reversed(tree.css(_NON_PROSE_SELECTOR)):
        node.decompose()
    for node in reversed(tree.css(_INLINE_CODE_SELECTOR)):
        node.replace_with("…")
    for node in tree.css("br"):
        node.insert_before(_LINE_MARK)
    heading = tree.css_first("h1, h2, h3")
    title = " ".join(heading.text().replace(_LINE_MARK, " ").split()) if heading else None
    for node in tree.body.css(_BLOCK_SELECTOR) if tree.body else ():
        if node.tag != "body":
            node.insert_before(_PARAGRAPH_MARK)
            node.insert_after(_PARAGRAPH_MARK)
    paragraphs = (
        "\n".join(" ".join(line.split()) for line in paragraph.split(_LINE_MARK)).strip()
        for paragraph in (tree.body.text() if tree.body else "").split(_PARAGRAPH_MARK)
    )
    return Prose(PARAGRAPH_BREAK.join(filter(None, paragraphs)), title)


def extract_markdown(markdown: str) -> Prose:
    """Return the prose of `markdown`, without its YAML front matter."""
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    return extract_html(parser.render(_FRONT_MATTER_PATTERN.sub("", markdown)))
