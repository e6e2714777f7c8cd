"""Check an installed copy: it tags text with no extras and no network."""

import sys
from importlib.metadata import files
from importlib.util import find_spec


def refuse_network(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo"):
        raise RuntimeError(f"The network was used: {arguments}")


sys.addaudithook(refuse_network)
assert not any(map(find_spec, ["torch", "transformers", "nltk"]))

import spacy  # noqa: E402

import spacy_wsd  # noqa: E402

assert "site-packages" in spacy_wsd.__file__
nlp = spacy.blank("en")
wsd = nlp.add_pipe("wsd")
wsd.add_senses([{"key": "own", "lemma": "zorb", "pos": "NOUN", "gloss": "a large ball"}])
doc = nlp("She sat on the bank of the river in a zorb.")
assert (doc[4]._.sense, doc[-2]._.sense) == ("bank%1:17:01::", "own")
assert "sloping land" in spacy_wsd.render(doc)
wsd.add_senses("modern")
assert wsd.substitutes(nlp("She runs a bakery.")[1], 1) == ["operates"]
assert any(path.match("large/senses.safetensors") for path in files("spacy-wsd"))
notice = next(path for path in files("spacy-wsd") if path.name == "NOTICE.txt").read_text()
assert all(name in notice for name in ("WordNet 3.0", "SemCor", "Apache License"))
print("The installed package works.")
