"""Render tagged Docs as a web page that needs no script and no other file."""

from collections import Counter
from collections.abc import Callable, Iterable
from functools import partial
from html import escape
from importlib.resources import files
from itertools import islice
from typing import Any

from spacy.tokens import Doc

from ..errors import WsdError, check_integer
from .extensions import describe_key
from .records import list_records_with_expressions
from .token_data import Expression

_MIN_ALTERNATIVE_PROBABILITY = 0.05


class Page(str):
    """HTML, which Jupyter displays as a page."""

    def _repr_html_(self) -> str:
        return str(self)


def render(
    docs: Doc | Iterable[Doc],
    *,
    only: Iterable[str] | Callable[[dict[str, Any]], bool] | None = None,
    alternatives: int = 2,
) -> Page:
    """Return a page where hover, a tap or keyboard focus shows a tagged word's senses.

    Args:
        docs: One Doc or several.
        only: The keys of the senses to gloss, or a predicate on a record of `to_records`. By
            default every tagged word is glossed.
        alternatives: The most runners-up to show. Those under 5% are always hidden.

    Raises:
        WsdError: If `only` is a string, or `alternatives` is negative.
    """
    check_integer("alternatives", alternatives, 0)
    if isinstance(only, str):
        raise WsdError(f"Expected only to be a collection of keys or a function, got {only!r}.")
    is_glossed = only if only is None or callable(only) else partial(_has_key, frozenset(only))
    header, footer = read_page_template()
    articles = (
        render_article(doc, is_glossed, alternatives)
        for doc in ([docs] if isinstance(docs, Doc) else docs)
    )
    return Page("".join([header, *articles, footer]))


def read_page_template() -> list[str]:
    """Return the HTML before and after a page's articles."""
    return files(__package__).joinpath("page.html").read_text("utf-8").split("<!-- documents -->")


def render_article(
    doc: Doc, is_glossed: Callable[[dict[str, Any]], bool] | None, alternative_count: int
) -> str:
    """Return the `<article>` of `doc`, for `render`'s `only` as `is_glossed` and `alternatives`."""
    text = doc.text
    records = [
        item for item in list_records_with_expressions(doc) if not is_glossed or is_glossed(item[0])
    ]
    part_counts = Counter(record["id"] for record, _ in records)
    split_ids = [id_ for id_, count in part_counts.items() if count > 1]
    html, end = [], 0
    for record, expression in records:
        group = f' data-split="{record["id"]}"' if part_counts[record["id"]] > 1 else ""
        card = _render_card(expression, alternative_count)
        html += [
            escape(text[end : record["start"]]),
            f'<span class="wsd-word" tabindex="0"{group}>{escape(record["text"])}',
            f'<span class="wsd-card" role="tooltip">{card}</span></span>',
        ]
        end = record["end"]
    # Hovering over one part of a split expression highlights all of them.
    rules = "".join(
        f'.wsd:has([data-split="{id_}"]:is(:hover,:focus)) [data-split="{id_}"]'
        "{background:var(--wsd-active)}"
        for id_ in split_ids
    )
    style = f"<style>{rules}</style>" if rules else ""
    return f'{style}<article class="wsd">{"".join(html)}{escape(text[end:])}</article>\n'


def _has_key(keys: frozenset[str], record: dict[str, Any]) -> bool:
    return record["key"] in keys


def _render_card(expression: Expression, alternative_count: int) -> str:
    # The assigned sense is first, even if a user has changed it.
    probabilities = {expression.key: None} | {
        key: p
        for key, p, *_ in expression.candidates
        if p >= _MIN_ALTERNATIVE_PROBABILITY or key == expression.key
    }
    rows = []
    for key, probability in islice(probabilities.items(), 1 + alternative_count):
        percentage = "" if probability is None else f"{probability:.0%}"
        description = f"<code>{escape(key)}</code>"
        if sense := describe_key(key, expression.candidates):
            lemma, pos, gloss = map(escape, (sense.lemma, sense.pos.lower(), sense.gloss))
            description = f"<b>{lemma}</b> <i>{pos}</i> {gloss} {description}"
        rows.append(f'<span class="wsd-sense"><b>{percentage}</b><span>{description}</span></span>')
    return "".join(rows)
