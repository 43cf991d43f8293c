"""A lesson as values. `parse.py` reads them from a file."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from markdown_it.token import Token

from gibbs_core.errors import GibbsError
from gibbs_lab.course.expressions import Expression

#: The version of the lesson format.
VERSION = 1


class LessonError(GibbsError):
    """A mistake in a lesson file, with its place."""

    def __init__(self, path: Path, line: int, message: str) -> None:
        super().__init__(f"{path}:{line}: {message}")
        self.path, self.line, self.message = path, line, message

    @property
    def brief(self) -> str:
        """For a page that students see, which must not show the teacher's folders."""
        return f"{self.path.name}:{self.line}: {self.message}"


@contextmanager
def located(path: Path, line: int) -> Iterator[None]:
    """Gives any `GibbsError` raised inside it a file and a line."""
    try:
        yield
    except LessonError:
        raise
    except GibbsError as error:
        raise LessonError(path, line, str(error)) from error


@dataclass(frozen=True)
class Prose:
    """Parsed Markdown."""

    tokens: Sequence[Token]


@dataclass(frozen=True)
class Option:
    text: Prose
    why: Prose
    right: bool


@dataclass(frozen=True)
class Question:
    """A prediction takes one answer, right or wrong. Any other is asked until it is right."""

    name: str
    line: int
    prediction: bool
    text: Prose
    options: Sequence[Option]

    @property
    def right(self) -> int:
        return [option.right for option in self.options].index(True)


@dataclass(frozen=True)
class Plot:
    name: str
    line: int
    settings: Mapping[str, Any]
    cards: tuple[str, ...]
    controls: tuple[str, ...]
    #: A move of the controls that the text asks for. It gets a button, and a figure in print.
    then: Mapping[str, Any]
    #: The line on which each setting is given, which may be in the file's head.
    lines: Mapping[str, int]


@dataclass(frozen=True)
class Miss:
    """What to tell a student whose attempt fails in this way."""

    when: Expression
    say: Prose


@dataclass(frozen=True)
class Task:
    name: str
    line: int
    plot: Plot
    text: Prose
    goal: Expression
    solution: Mapping[str, Any]
    hints: Sequence[Prose]
    misses: Sequence[Miss]


Block = Prose | Question | Plot | Task
B = TypeVar("B", Prose, Question, Plot, Task)


@dataclass(frozen=True)
class Step:
    title: str
    blocks: Sequence[Block]

    def every(self, kind: type[B]) -> Iterator[B]:
        return (block for block in self.blocks if isinstance(block, kind))


@dataclass(frozen=True)
class Claim:
    """Something the text says that the core can confirm: a number, or else a condition."""

    expression: Expression
    #: The number as the student reads it.
    shown: str = ""
    number: float = 0.0
    tolerance: float = 0.0
    #: False for the condition of a wrong option, which must fail.
    holds: bool = True


@dataclass(frozen=True)
class Link:
    href: str
    line: int


@dataclass(frozen=True, eq=False)
class Lesson:
    path: Path
    slug: str
    title: str
    misconception: str
    minutes: int
    steps: Sequence[Step]
    claims: Sequence[Claim]
    links: Sequence[Link]

    def named(self, kind: type[B]) -> dict[str, B]:
        """Its plots, questions or tasks, in order."""
        blocks = (block for step in self.steps for block in step.every(kind))
        return {getattr(block, "name", ""): block for block in blocks}
