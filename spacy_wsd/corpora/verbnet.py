"""Read VerbNet's verb classes."""

from pathlib import Path
from xml.etree.ElementTree import fromstring

from .assets import Asset

ASSET = Asset(
    "verbnet", ("*.xml",), "48a00a57a3ec743a653674086770afb97b69ef10fe8c3822c8189336d6ecde31"
)


def read_classes(path: Path) -> list[set[str]]:
    """Return the lemmas of each top-level class, subclasses included, in the asset `path`."""
    return [
        {member.attrib["name"].replace("-", "_") for member in fromstring(content).iter("MEMBER")}
        for content in ASSET.read_files(path).values()
    ]
