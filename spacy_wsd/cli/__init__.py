"""The `spacy-wsd` command."""

import signal
import sys
from collections.abc import Callable
from importlib.metadata import version
from typing import Annotated

import typer
from typer import Option

from ..errors import WsdError
from . import evaluate, lookup, paper, substitution, tag, vocab, workflow

app = typer.Typer(
    help="Tag English text with WordNet senses, and build and measure models.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def _print_version(is_requested: bool) -> None:
    if is_requested:
        print(f"spacy-wsd {version('spacy-wsd')}")
        raise typer.Exit


@app.callback()
def _parse_global_options(
    _: Annotated[
        bool, Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    pass


_COMMANDS: dict[str, Callable[..., None]] = {
    "tag": tag.tag_inputs,
    "vocab": vocab.list_vocabulary,
    "lookup": lookup.look_up_senses,
    "evaluate": evaluate.evaluate_model,
    "ablate": evaluate.ablate_model,
    "convert": workflow.convert_assets,
    "convert-annotations": workflow.convert_annotations,
    "embed": workflow.embed_wordnet,
    "distil": workflow.distill_model,
    "adapt": workflow.adapt_distilled_model,
    "export": workflow.export_model,
    "paper": paper.train_variants,
    "paper-verbs": paper.train_verb_variants,
    "train-fit": substitution.train_fit,
    "substitution": substitution.build_substitution_model,
}
for name, command in _COMMANDS.items():
    app.command(name)(command)


def main() -> None:
    """Run the command. A `WsdError` or `OSError` becomes one line and the exit status 1."""
    # As an exception, the signal stops the workers and removes the partial output.
    previous_handler = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        app(prog_name="spacy-wsd")
    except WsdError as error:
        sys.exit(f"spacy-wsd: {error}")
    except OSError as error:
        sys.exit(f"spacy-wsd: {error.filename or 'output'}: {error.strerror or error}")
    finally:
        signal.signal(signal.SIGTERM, previous_handler)
