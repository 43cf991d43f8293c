"""Reads a lesson file. Nothing in it is run, and every mistake is raised with its line."""

import keyword
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from markdown_it.tree import SyntaxTreeNode as Node

from gibbs_lab.course.expressions import Expression
from gibbs_lab.course.fields import HeadFields, PlotFields, TaskFields, line_of, read_fields
from gibbs_lab.course.lesson import (
    Block,
    Lesson,
    LessonError,
    Miss,
    Option,
    Plot,
    Question,
    Step,
    Task,
    located,
)
from gibbs_lab.course.markup import MARKDOWN, read_text, slug_of
from gibbs_lab.course.prose import ProseReader

MOST_CHARACTERS = 200_000
_HEAD = re.compile(r"\s*---[ \t]*\n(.*?)^---[ \t]*$", re.DOTALL | re.MULTILINE)


def read_lesson(path: Path) -> Lesson:
    with located(path, 1):
        text = read_text(path)
    if len(text) > MOST_CHARACTERS:
        raise LessonError(path, 1, f"A lesson holds at most {MOST_CHARACTERS:,} characters.")
    return _Reader(path, text).lesson()


def _line(node: Node) -> int:
    return node.map[0] + 1 if node.map else 1


class _Reader:
    def __init__(self, path: Path, text: str) -> None:
        # An explanation under an option belongs to it, indented or not.
        text = re.sub(r"^([-*] \[.\] .*\n)>", r"\1  >", text, flags=re.MULTILINE)
        self.path, self.lines = path, text.split("\n")
        head = _HEAD.match(text)
        if not head:
            raise self.error(1, "Begin with a version and a title between two “---” lines.")
        # Blank lines stand in for what is cut, so that every line keeps its number.
        self.head_source = "\n" * text.count("\n", 0, head.start(1)) + head[1]
        self.head = read_fields(HeadFields, self.head_source, path, 1)
        self.body = Node(MARKDOWN.parse("\n" * head[0].count("\n") + text[head.end() :])).children
        self.prose = ProseReader(path)
        self.names: set[str] = set()

    def error(self, line: int, message: str) -> LessonError:
        return LessonError(self.path, line, message)

    def lesson(self) -> Lesson:
        steps: list[tuple[str, list[Block]]] = []
        for node in self.body:
            if node.type == "heading" and node.tag == "h2":
                steps.append((node.children[0].content, []))
            elif node.type == "heading" and node.tag == "h1":
                continue  # The page shows the title from the head.
            elif not steps:
                raise self.error(_line(node), "Text belongs to a step. Start one with “## Title”.")
            elif node.type == "container_block":
                steps[-1][1].append(self.block(node, steps[-1][1]))
            else:
                steps[-1][1].append(self.prose([node]))
        if not steps:
            raise self.error(len(self.lines), "There are no steps. Start one with “## Title”.")
        head = self.head
        return Lesson(
            self.path,
            slug_of(self.path.name),
            head.title,
            head.misconception,
            head.minutes,
            [Step(*step) for step in steps],
            self.prose.claims,
            self.prose.links,
        )

    def block(self, node: Node, earlier: Sequence[Block]) -> Block:
        line = _line(node)
        kind, _, name = " ".join(node.info.split()).partition(" ")
        if kind not in ("plot", "predict", "question", "task"):
            raise self.error(line, "A block opens with “::: ” and plot, predict, question or task.")
        if not name.isidentifier() or keyword.iskeyword(name):
            raise self.error(line, f"Name the block with one word, as in “::: {kind} spread”.")
        if name in self.names:
            raise self.error(line, f"Another block is already named “{name}”.")
        self.names.add(name)
        end = node.map[1] if node.map else line
        inner = self.lines[line:end]
        closed = "".join(self.lines[end : end + 1]).strip().startswith(":::")
        if not closed or any(text.lstrip().startswith(":::") for text in inner):
            raise self.error(line, "This block is not closed. End it with a line “:::”.")
        plot = next((block for block in earlier if isinstance(block, Plot)), None)
        if kind == "plot":
            if plot:
                raise self.error(line, "A step has one plot. Start a new step with “## Title”.")
            return self.plot(name, line, "\n".join(inner))
        if kind != "task":
            return self.question(node, name, prediction=kind == "predict")
        if not plot:
            raise self.error(line, "A task needs a plot before it in the same step.")
        return self.task(node, name, plot)

    def plot(self, name: str, line: int, source: str) -> Plot:
        fields = read_fields(PlotFields, source, self.path, line + 1)
        lines = {setting: line_of(setting, self.head_source, 1) for setting in self.head.settings}
        lines |= {setting: line_of(setting, source, line + 1) for setting in fields.settings}
        settings = self.head.settings | fields.settings
        self.require_controls(fields.then, fields.controls, line_of("then", source, line + 1))
        return Plot(name, line, settings, fields.cards, fields.controls, fields.then, lines)

    def require_controls(self, names: Iterable[str], controls: Sequence[str], line: int) -> None:
        if extra := [name for name in names if name not in controls]:
            raise self.error(line, f"This sets {extra[0]}, which is not a control of the plot.")

    def question(self, node: Node, name: str, prediction: bool) -> Question:
        text, items = _split_list(node.children)
        options = [self.option(item) for item in items]
        if not text or len(options) < 2:
            raise self.error(_line(node), "Write the question, then a list of two or more options.")
        if sum(option.right for option in options) != 1:
            raise self.error(_line(node), "Mark exactly one option as right, with “- [x]”.")
        return Question(name, _line(node), prediction, self.prose(text), options)

    def option(self, item: Node) -> Option:
        found = _take_prefix(item, r"\[([ x])\]\s+")
        if not found:
            raise self.error(_line(item), "An option starts with “- [ ]”, or “- [x]” if right.")
        if [child.type for child in item.children[1:]] != ["blockquote"]:
            raise self.error(_line(item), "Explain this option on an indented line, after “> ”.")
        right = found[1] != " "
        label = self.prose(item.children[0].children, holds=right)
        return Option(label, self.prose(item.children[1].children), right)

    def task(self, node: Node, name: str, plot: Plot) -> Task:
        start, end = (node.children and node.children[0].map) or (_line(node), _line(node))
        source = "\n".join(self.lines[start:end])
        fields = read_fields(TaskFields, source, self.path, start + 1)
        text, items = _split_list(node.children[1:])
        if not text:
            raise self.error(_line(node), "After goal and solution, leave a line and set the task.")
        self.require_controls(
            fields.solution, plot.controls, line_of("solution", source, start + 1)
        )
        hints, misses = [], []
        for item in items:
            found = _take_prefix(item, r"(?:hint|when\s([^:]+)):\s+")
            if not found:
                raise self.error(_line(item), "Start with “- hint: ” or “- when CONDITION: ”.")
            if found[1]:
                misses.append(Miss(self.read(found[1], _line(item)), self.prose(item.children)))
            else:
                hints.append(self.prose(item.children))
        if not hints:
            raise self.error(_line(node), "End the task with at least one line “- hint: …”.")
        goal = self.read(fields.goal, line_of("goal", source, start + 1))
        prose = self.prose(text)
        return Task(name, _line(node), plot, prose, goal, fields.solution, hints, misses)

    def read(self, text: str, line: int) -> Expression:
        with located(self.path, line):
            return Expression.read(text, line)


def _split_list(nodes: Sequence[Node]) -> tuple[Sequence[Node], Sequence[Node]]:
    """What comes before a closing bullet list, and that list's items."""
    if nodes and nodes[-1].type == "bullet_list":
        return nodes[:-1], nodes[-1].children
    return nodes, []


def _take_prefix(item: Node, pattern: str) -> re.Match[str] | None:
    """Matches the source of a list item's opening, and removes the match from its text."""
    if not item.children or item.children[0].type != "paragraph":
        return None
    paragraph = item.children[0]
    source = paragraph.children[0].content
    if found := re.match(pattern, source, re.IGNORECASE):
        [rest] = MARKDOWN.parseInline(source[found.end() :])
        rest.map = list(item.map or ())
        paragraph.children = Node([rest]).children
    return found
