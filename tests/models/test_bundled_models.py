import pytest


@pytest.mark.parametrize("text", ["boat", "dog", "Ship", "house prices", "wedding cake photos"])
def test_a_query_of_nouns_gets_noun_senses(nlp, text):
    assert {token._.sense_info.pos for token in nlp(text)} == {"NOUN"}


@pytest.mark.parametrize("text", ["I need a new phone", "i play squash", "I live in Peru"])
def test_a_pronoun_gets_no_sense_without_final_punctuation(nlp, text):
    doc = nlp(text)
    assert doc[0]._.sense is None
    assert doc[1]._.sense_info.pos == "VERB"


def test_an_article_gets_no_sense_but_a_letter_does(nlp):
    assert nlp("A giraffe")[0]._.sense is None
    assert nlp("Vitamin A is in carrots.")[1]._.sense.startswith("vitamin_a%")


def test_a_headline_in_title_case_gets_its_parts_of_speech(nlp):
    assert [token._.sense_info.pos for token in nlp("Storm Hits Coast")] == ["NOUN", "VERB", "NOUN"]
