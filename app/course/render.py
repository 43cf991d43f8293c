"""A lesson's steps as HTML. The player brings it to life, and the export prints it as it is."""

from collections.abc import Callable
from dataclasses import dataclass
from html import escape
from string import ascii_uppercase

from gibbs_lab.course.catalogue import Catalogue
from gibbs_lab.course.lesson import Block, Lesson, Option, Plot, Prose, Question, Task
from gibbs_lab.course.markup import Addresses, html


def letter(option: int) -> str:
    return ascii_uppercase[option] if option < len(ascii_uppercase) else str(option + 1)


def question_label(question: Question) -> str:
    return f'<p class="label">{"Predict" if question.prediction else "Check yourself"}</p>'


def misconception_html(lesson: Lesson) -> str:
    if not lesson.misconception:
        return ""
    return (
        '<p class="misconception"><span class="label">A common belief, put to the test</span>'
        f"“{escape(lesson.misconception)}”</p>"
    )


def glossary_html(catalogue: Catalogue, addresses: Addresses, id_prefix: str = "") -> str:
    entries = "".join(
        f'<div id="{id_prefix}{escape(slug)}"><dt>{escape(term.title)}</dt>'
        f"<dd>{html(term.definition, addresses)}</dd></div>"
        for slug, term in catalogue.terms.items()
    )
    return f'<dl class="glossary">{entries}</dl>'


def page_address(slug: str, term: str) -> str:
    if slug:
        return f"?lesson={slug}"
    return f"?glossary#{term}" if term else "?glossary"


@dataclass(frozen=True)
class _Live:
    text: Callable[[Prose], str]

    def block(self, block: Block) -> str:
        match block:
            case Question():
                return self.question(block)
            case Task():
                return self.task(block)
            case Plot():
                return f'<div class="place" data-plot="{block.name}"></div>'
        return self.text(block)

    def question(self, question: Question) -> str:
        options = "".join(map(self.option, range(len(question.options)), question.options))
        return (
            f'<div class="block question" role="group" aria-labelledby="ask-{question.name}" '
            f'data-question="{question.name}"{" data-prediction" * question.prediction}>'
            f'{question_label(question)}<div id="ask-{question.name}">{self.text(question.text)}'
            f'</div><ul class="options">{options}</ul></div>'
        )

    def option(self, index: int, option: Option) -> str:
        return (
            f"<li{' data-right' * option.right}>"
            f'<button type="button" class="option" aria-expanded="false">'
            f'<span class="letter">{letter(index)}</span><span>{self.text(option.text)}</span>'
            f'</button><div class="why" hidden><strong class="verdict"></strong> '
            f"{self.text(option.why)}</div></li>"
        )

    def task(self, task: Task) -> str:
        hints = "".join(f"<li hidden>{self.text(hint)}</li>" for hint in task.hints)
        misses = "".join(f"<template>{self.text(miss.say)}</template>" for miss in task.misses)
        return (
            f'<div class="block task" data-task="{task.name}"><p class="label">Your turn</p>'
            f'{self.text(task.text)}<ol class="hints" aria-live="polite">{hints}</ol>{misses}'
            '<div class="actions"><button type="button" class="check primary">Check</button>'
            '<button type="button" class="hint">Hint</button>'
            '<button type="button" class="show" hidden>Show me</button></div>'
            '<div class="result" role="status"></div></div>'
        )


def steps_html(lesson: Lesson) -> str:
    live = _Live(lambda prose: html(prose, page_address))
    return "".join(
        f'<section class="step" hidden><h2 tabindex="-1">{escape(step.title)}</h2>'
        f"{'' if index else misconception_html(lesson)}"
        f"{''.join(map(live.block, step.blocks))}</section>"
        for index, step in enumerate(lesson.steps)
    )
