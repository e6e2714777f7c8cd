import shutil

import pytest

from spacy_wsd import render
from spacy_wsd.loading import get_wsd_component

MARKUP = '<img src=x onerror="document.title=1"></span> &amp;'


@pytest.fixture(scope="module")
def page():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium on the PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        yield browser.new_page()
        browser.close()


def test_jupyter_gets_the_same_page(nlp):
    html = render(nlp("A river."))
    assert html._repr_html_() == html
    assert "river%1:17:00::" in html


def test_hover_and_focus_show_the_gloss_and_runners_up(nlp, page):
    doc = nlp("She sat on the bank of the river.")
    page.set_content(render(doc))
    cards = page.locator(".wsd-card:visible")
    assert cards.count() == 0
    page.keyboard.press("Tab")
    assert doc[1]._.sense_info.gloss in cards.inner_text()
    page.locator(".wsd-word").nth(1).hover()
    (best, score), (second, second_score), *_ = doc[4]._.sense_candidates
    assert all(part in cards.inner_text() for part in (best, f"{score:.0%}"))
    assert (second in cards.inner_text()) == (second_score >= 0.05)


def test_a_split_verb_lights_up_as_one(nlp, page):
    page.set_content(render(nlp("He picked the box up.")))
    words = page.locator(".wsd-word")
    words.last.hover()
    verb, noun, particle = words.evaluate_all(
        "all => all.map(e => getComputedStyle(e).backgroundColor)"
    )
    assert verb == particle != noun


def test_markup_in_text_and_glosses_stays_text(fresh_nlp, page):
    get_wsd_component(fresh_nlp).add_senses(
        [{"key": MARKUP, "lemma": "zorb", "pos": "NOUN", "gloss": MARKUP}]
    )
    text = f"zorb {MARKUP}\n\n<script>document.title=1</script>"
    page.set_content(render(fresh_nlp(text)))
    page.mouse.move(0, 0)
    assert page.locator("article").inner_text() == text
    assert page.locator(".wsd-card").first.text_content().count(MARKUP) == 2
    assert page.locator("img, script").count() == 0


def test_only_selected_words_are_glossed_and_unlikely_senses_are_hidden(nlp):
    doc = nlp("She sat on the bank of the river.")
    doc[4]._.sense_candidates = [
        ("bank%1:17:01::", 0.9),
        ("bank%1:17:00::", 0.06),
        ("bank%1:14:00::", 0.04),
    ]
    page = render(doc, only=[doc[4]._.sense])
    assert page == render(doc, only=lambda record: record["text"] == "bank")
    assert page.count('class="wsd-sense"') == 2
    assert render(doc, only=[doc[4]._.sense], alternatives=0).count('class="wsd-sense"') == 1
