import csv
import json
from io import StringIO
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import pytest

from spacy_wsd.documents import epub

HTML = """<!doctype html><meta charset="latin-1"><title>Title</title><style>p { color: red }</style>
<nav>Home</nav><h1>The  <i>gir</i>affe</h1><p>A caf\xe9 &amp; a<br>zebra <code>open(file)</code>
<a href="/river/bank">here</a>.<script>var window</script><pre>print(table)</pre>"""
MARKDOWN = """---
title: page
---
# The *gir*affe

A café & a\\
zebra `open(file)` [here](/river/bank).

```
print(table)
```
"""
PROSE = "The giraffe\n\nA café & a\nzebra … here."
SRT = (
    "1\n00:00:01,000 --> 00:00:02,500\n{\\an8}<i>A giraffe</i>\n\n"
    "2\n00:00:03,000 --> 00:00:04,000\nsleeps.\n"
)
VTT = (
    "WEBVTT\n\nNOTE a table\n\nintro\n00:01.000 --> 00:02.500\n<v Bob>A giraffe\n\n"
    "00:03.000 --> 00:04.000\nsleeps.\n"
)
CHAPTERS = {
    "b c.xhtml": "<h1>One</h1><p>The geese waddled down to the river. It was a good year.</p>",
    "a.xhtml": "<p>=The geese have a <a id='x'/>nest. They were geese.</p>",
}


def write_epub(path, chapters, other_files=()):
    items = "".join(
        f'<item id="i{i}" href="{name.replace(" ", "%20")}" media-type="application/xhtml+xml"/>'
        for i, name in enumerate(chapters)
    )
    spine = "".join(f'<itemref idref="i{i}"/>' for i in range(len(chapters)))
    files = {
        "META-INF/container.xml": '<container><rootfile full-path="OPS/p.opf"/></container>',
        "OPS/p.opf": f'<package xmlns="urn:p"><manifest>{items}</manifest>'
        f"<spine>{spine}</spine></package>",
        **{
            f"OPS/{name}": f"<html><head><title/></head><body>{body}</body></html>"
            for name, body in sorted(chapters.items())
        },
    }
    with ZipFile(path, "w", ZIP_DEFLATED) as archive:
        for name, content in (files | dict(other_files)).items():
            archive.writestr(name, content)


def parse_records(output):
    return list(map(json.loads, output.splitlines()))


def test_html_and_markdown_give_only_their_prose(run_cli):
    Path("a.HTML").write_bytes(HTML.replace("latin-1", "iso-8859-1").encode("latin-1"))
    Path("a.md").write_bytes(b"\xef\xbb\xbf" + MARKDOWN.replace("\n", "\r\n").encode())
    assert [record["text"] for record in parse_records(run_cli("tag", "a.HTML", "a.md"))] == [
        PROSE
    ] * 2
    (record,) = parse_records(run_cli("tag", "--input-format", "markdown", stdin=MARKDOWN.encode()))
    assert (record["text"], record["inventory"]) == (PROSE, "WordNet 3.0")


@pytest.mark.parametrize(("name", "content"), [("a.srt", SRT), ("a.vtt", VTT)])
def test_each_cue_is_a_record_with_its_times(run_cli, name, content):
    Path(name).write_text(content)
    cues = [
        (r["text"], r["start_time"], r["end_time"]) for r in parse_records(run_cli("tag", name))
    ]
    assert cues == [
        ("A giraffe", "00:00:01.000", "00:00:02.500"),
        ("sleeps.", "00:00:03.000", "00:00:04.000"),
    ]


def test_chapters_come_in_reading_order(run_cli):
    write_epub("book.epub", CHAPTERS)
    records = parse_records(run_cli("tag", "book.epub"))
    assert [(r["chapter"], r["title"], r["text"][:4]) for r in records] == [
        (1, "One", "One\n"),
        (2, None, "=The"),
    ]


def test_a_damaged_encrypted_or_oversized_book_is_refused(run_cli, monkeypatch):
    Path("a.epub").write_text("junk")
    encryption = '<e xmlns="urn:e"><CipherReference URI="OPS/a.xhtml"/></e>'
    write_epub("b.epub", CHAPTERS, {"META-INF/encryption.xml": encryption})
    write_epub("c.epub", {"a.xhtml": "x" * 2000})
    monkeypatch.setattr(epub, "MAX_UNPACKED_BYTES", 1000)
    for name, message in {"a": "not a zip", "b": "DRM", "c": "over 1,000 bytes"}.items():
        with pytest.raises(SystemExit, match=f"{name}.epub: cannot be read as an EPUB .*{message}"):
            run_cli("tag", f"{name}.epub")


def test_csv_and_parquet_have_a_row_for_each_record(run_cli):
    parquet = pytest.importorskip("pyarrow.parquet")
    Path("terms.csv").write_text("term,definition\nzorb,=1+1\n")
    arguments = "tag", "The giraffe slept.", "One zorb.", "--glossary", "terms.csv"
    expected = [
        sense for record in parse_records(run_cli(*arguments)) for sense in record["senses"]
    ]
    run_cli(*arguments, "-o", "out.parquet")
    rows = parquet.read_table("out.parquet").to_pylist()
    assert [{name: row[name] for name in expected[0]} for row in rows] == expected
    assert (rows[0]["document"], rows[-1]["document"]) == (1, 2)
    run_cli(*arguments, "-o", "out.csv")
    rows = list(csv.DictReader(StringIO(Path("out.csv").read_text())))
    assert [row["key"] for row in rows] == [sense["key"] for sense in expected]
    assert rows[-1]["gloss"] == "'=1+1"


def test_a_suffix_of_another_format_is_refused(run_cli):
    with pytest.raises(SystemExit, match=r"cannot write \.xlsx files"):
        run_cli("tag", "a river", "-o", "out.xlsx")
    assert not Path("out.xlsx").exists()


def read_cards(path):
    lines = Path(path).read_text("utf-8").splitlines()
    columns = lines[4].removeprefix("#").split("\t")
    return list(csv.DictReader(lines[5:], columns, delimiter="\t"))


def test_vocab_lists_each_sense_once_and_hardest_first(run_cli):
    write_epub("book.epub", CHAPTERS)
    run_cli("vocab", "book.epub", "-o", "cards.tsv")
    cards = read_cards("cards.tsv")
    assert len({card["key"] for card in cards}) == len(cards)
    assert (cards[0]["front"], cards[0]["back"]) == (
        "waddle — The geese waddled down to the river.",
        "walk unsteadily",
    )
    words = [card["word"] for card in cards]
    assert max(map(words.index, ["goose", "nest", "river"])) < min(
        map(words.index, ["be", "have", "year"])
    )
    assert sum(int(card["count"]) for card in cards if card["word"] == "goose") == 3
    run_cli("vocab", "book.epub", "--top", 1, "-o", "cards.tsv")
    assert (
        run_cli("tag", "book.epub", "--only", "cards.tsv", "-f", "html").count('class="wsd-word"')
        == 1
    )


def test_vocab_translates(run_cli, lexicons):
    run_cli("vocab", "The river.", "--translate", "omw-es:1.4", "-o", "cards.tsv")
    assert read_cards("cards.tsv")[0]["back"].startswith("río")
    with pytest.raises(SystemExit, match="wn download omw-xx"):
        run_cli("vocab", "The river.", "--translate", "omw-xx")


def test_under_keeps_the_records_with_a_sense_below_a_synset(run_cli):
    records = parse_records(
        run_cli("tag", "The giraffe ate.", "The river rose.", "--under", "animal.n.01")
    )
    assert [[sense["text"] for sense in record["senses"]] for record in records] == [["giraffe"]]
    with pytest.raises(SystemExit, match="got 'animal'"):
        run_cli("tag", "The giraffe ate.", "--under", "animal")


def test_lookup_takes_a_word_a_key_or_a_synset(run_cli):
    assert run_cli("lookup", "bank").count("%") == 18
    assert run_cli("lookup", "bank%1:17:01::") == run_cli("lookup", "bank.n.01")
    assert "sloping land" in run_cli("lookup", "bank.n.01")
    with pytest.raises(SystemExit, match="no sense of 'zorble'"):
        run_cli("lookup", "zorble")
    assert run_cli("--version").startswith("spacy-wsd 0.")


def test_examples_come_from_a_file(run_cli):
    Path("fixes.csv").write_text("Key;Sentence\nbank%1:06:00::;She sat on the bank of the river.\n")
    assert "bank%1:06:00::" in run_cli(
        "tag", "She sat on the bank of the river.", "--examples", "fixes.csv"
    )
