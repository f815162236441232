import logging
import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Option

import askwise
from askwise.cli.designs import Policy, design_files, designs_test, keywords
from askwise.cli.options import Json, ModelFile
from askwise.cli.output import check_plot, print_json
from askwise.errors import InputError, check_whole, counted
lazy from askwise.data.content import question_texts
lazy from askwise.data.values import typed_response
lazy from askwise.data.writing import check_output, replacing
lazy from askwise.interview.logbook import Logbook
lazy from askwise.report.figures import save_figure
lazy from askwise.report.summaries import describe_result

_log = logging.getLogger(__name__)


@designs_test
def ask(
    design: dict[str, Any],
    model_file: ModelFile,
    policy: Policy = None,
    batch: Annotated[int, Option(metavar="K", help="Choose this many questions at a time.")] = 1,
    person: Annotated[str | None, Option(metavar="ID", help="For the log.  [default: a random one]")] = None,
    save: Annotated[
        Path | None, Option(metavar="FILE.json", help="Save after each answer, and resume if it exists.")
    ] = None,
    log: Annotated[
        Path | None,
        Option(metavar="LOG.csv", help="Add the finished interview. --exposure counts those in it."),
    ] = None,
    plot: Annotated[Path | None, Option(metavar="OUT.png", help="Draw the belief as it narrowed.")] = None,
    seed: Annotated[int | None, Option(min=0, metavar="N", help="[default: new draws each time]")] = None,
    json: Json = False,
) -> None:
    """Run an interview in the terminal, 20 questions long by default."""
    check_whole("The size of a batch", batch, 1)
    files = design_files(model_file, design)
    for path in filter(None, (save, log)):
        check_output(path, files)
        files.append(path)
    check_plot(plot, files)
    if not any(design[name] is not None for name in ("questions", "precision", "pass_mark")):
        design["questions"] = 20
    model, options, book = (
        askwise.load(model_file, design["encoding"]),
        keywords(design),
        log and Logbook(log),
    )
    if book:
        options["rules"].count(book.read(), model.items)
    elif design["exposure"]:
        raise InputError("A cap on exposure needs the earlier interviews. Keep them in a file with --log.")
    if save and save.exists():
        interview = _resume(save, model, options["rules"] if design["exposure"] else None, person)
    else:
        interview = askwise.Interview(model, policy, seed=seed, person=person, **options)
    texts = question_texts(design["content"], design["encoding"], model.items) if design["content"] else {}

    def keep() -> None:
        if save:
            with replacing(save) as file:
                file.write(interview.to_json().encode())

    scale = "1 if right, 0 if wrong" if model.task == "binary" else "a rating"
    print(f"Type {scale}, s to skip, or q to stop.", file=sys.stderr)
    going = True
    while going and (questions := interview.batch(len(interview.pending) or batch)):
        for question in questions:
            keep()
            if not (going := _put(interview, question.item, texts.get(question.item))):
                break
    keep()
    if book and not (save and interview.pending):  # or else it is added once it is resumed and finished
        book.add(interview.log)
    if plot:
        save_figure(askwise.plot_beliefs(interview), plot)
    if json:
        print_json(interview.result._asdict() | {"questions": len(interview.log)})
    else:
        print(describe_result(interview.result, len(interview.log)))


def _resume(path: Path, model: Any, rules: askwise.Rules | None, person: str | None) -> askwise.Interview:
    try:
        interview = askwise.Interview.from_json(path.read_bytes(), model, rules=rules)
    except (InputError, OSError) as error:
        raise InputError(f"{path}: {error}") from None
    if person not in (None, interview.person):
        raise InputError(f"{path}: is the interview of {interview.person!r}. Save this one to another file.")
    _log.info(
        f"{path}: resumed after {counted(len(interview.log), 'question')}, with the options that it "
        "began with."
    )
    return interview


def _put(interview: askwise.Interview, item: str, text: str | None) -> bool:
    """Ask until there is an answer. False if the person stops."""
    shown = "".join(char if char.isprintable() else " " for char in text or item)
    while True:
        print(f"{len(interview.log) + 1}. {shown}: ", end="", file=sys.stderr, flush=True)
        line = sys.stdin.readline()
        if not line or (word := line.strip().lower()) in ("q", "quit"):
            print(file=sys.stderr)
            return False
        try:
            interview.skip(item) if word in ("s", "skip") else interview.answer(item, typed_response(word))
        except InputError as error:
            print(error, file=sys.stderr)
        else:
            return True
