"""`gibbs-lab lessons`: check lesson files, grade hand-ins, export the course."""

from codecs import BOM_UTF8
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gibbs_core.errors import GibbsError

if TYPE_CHECKING:
    from gibbs_lab.course.lesson import Lesson

command = typer.Typer(
    help="Check lessons, grade hand-ins, export the course.", no_args_is_help=True
)

OwnLessons = Annotated[
    Path | None, typer.Option("--lessons", metavar="FOLDER", help="Your own lessons.")
]


@command.command()
def check(
    folder: Annotated[Path | None, typer.Argument(help="Default: the course that ships.")] = None,
) -> None:
    """Recompute each lesson's numbers, answers and tasks, and name the line of any mistake."""
    from gibbs_lab.course.catalogue import Catalogue
    from gibbs_lab.course.check import mistakes

    catalogue = Catalogue.of(folder)
    shelf = catalogue.shelves[0]
    if not shelf.lessons and not shelf.mistakes:
        raise GibbsError(f"The folder {folder} holds no lesson. A lesson is a file ending in .md.")
    failed = len(shelf.mistakes)
    for mistake in shelf.mistakes:
        typer.echo(mistake)
    for lesson in shelf.lessons.values():
        found = mistakes(lesson, catalogue)
        failed += bool(found)
        typer.echo("\n".join(map(str, found)) or f"ok  {lesson.path.name}: {_summary(lesson)}")
    if failed:
        raise GibbsError(f"{_counted(failed, 'file')} with mistakes, named above.")


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def _summary(lesson: "Lesson") -> str:
    from gibbs_lab.course.lesson import Question, Task

    counts = {
        "step": len(lesson.steps),
        "question": len(lesson.named(Question)),
        "task": len(lesson.named(Task)),
        "claim": len(lesson.claims),
    }
    return f"{lesson.title} ({', '.join(_counted(count, noun) for noun, count in counts.items())})"


@command.command()
def grade(
    folder: Annotated[Path, typer.Argument(help="The folder of hand-in files.")],
    out: Annotated[Path | None, typer.Option(help="The CSV to write. Default: print it.")] = None,
    only: Annotated[
        list[str] | None,
        typer.Option(metavar="SLUG", help="A lesson that was set. Default: all that anyone did."),
    ] = None,
    lessons: OwnLessons = None,
) -> None:
    """Turn a folder of hand-ins into one CSV, rechecking every task from its settings."""
    from gibbs_lab.course.catalogue import Catalogue
    from gibbs_lab.course.grade import grade as grade_folder

    slugs = [slug.strip() for given in only or () for slug in given.split(",")]
    grades = grade_folder(folder, Catalogue.of(lessons).sound().lessons, slugs, out)
    for name, reason in grades.unread.items():
        typer.echo(f"Could not read {name}. {reason}", err=True)
    if out:
        _write(out, grades.csv())
    else:
        typer.echo(grades.csv().removeprefix(BOM_UTF8), nl=False)


@command.command()
def export(
    out: Annotated[Path, typer.Argument(help="The HTML file to write.")] = Path("course.html"),
    lessons: OwnLessons = None,
) -> None:
    """Write the whole course, with its figures, as one HTML file to read or print."""
    from rich.console import Console
    from rich.progress import track

    from gibbs_lab.course.catalogue import Catalogue
    from gibbs_lab.course.export import course_html

    out = out / "course.html" if out.is_dir() else out
    if not out.parent.is_dir():
        raise GibbsError(f"There is no folder {out.parent} to write into.")
    text = course_html(
        Catalogue.of(lessons).sound(),
        lambda each: track(each, "Drawing", console=Console(stderr=True), transient=True),
    )
    _write(out, text.encode())


def _write(path: Path, content: bytes) -> None:
    try:
        path.write_bytes(content)
    except OSError as error:
        raise GibbsError(f"{path} cannot be written: {error.strerror}.") from None
    typer.echo(f"Wrote {path}.", err=True)
