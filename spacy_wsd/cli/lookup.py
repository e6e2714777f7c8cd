"""`spacy-wsd lookup`."""

from typing import Annotated

from typer import Argument, Option

from ..errors import WsdError
from ..lexicon.lookup import SYNSET_NAME_PATTERN, get_sense, get_senses, get_synset_senses


def look_up_senses(
    query: Annotated[list[str], Argument(help="A word or multiword, a sense key, or a synset.")],
    pos: Annotated[str | None, Option(help="NOUN, VERB, ADJ or ADV.")] = None,
) -> None:
    """Print the WordNet senses of a word, a key or a synset."""
    text = " ".join(query)
    if SYNSET_NAME_PATTERN.fullmatch(text):
        senses = get_synset_senses(text)
    else:
        senses = list(filter(None, [get_sense(text)])) if "%" in text else get_senses(text, pos)
    if not senses:
        raise WsdError(f"WordNet 3.0 has no sense of {text!r}.")
    for sense in senses:
        print(f"{sense.key}  {sense.synset}  {sense.supersense}  count {sense.count}")
        print(f"  {', '.join([sense.lemma, *sense.synonyms])}: {sense.gloss}")
        for example in sense.examples:
            print(f'  "{example}"')
        if len(sense.hypernyms) > 1:
            print(f"  is a: {', '.join(sense.hypernyms[1:4])}")
        print()
