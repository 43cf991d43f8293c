"""The course, as a student, a presenter and a teacher meet it."""

import csv
import io
import json
import re
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

from gibbs_lab.course.catalogue import Catalogue
from gibbs_lab.course.grade import grade
from gibbs_lab.course.lesson import Plot, Question, Task
from gibbs_lab.course.states import analysis_of, control_specs

LESSONS = Catalogue.of(None).lessons
SAMPLES = Path(__file__).parents[1] / "lessons" / "samples"


class Student:
    def __init__(self, page, url):
        self.page, self.url = page, url
        self.step = page.locator(".step:visible")
        self.stage = self.step.locator(".stage")

    def open(self, query):
        self.page.goto(f"{self.url}?{query}")
        self.page.locator(".course").wait_for()
        return self

    def press(self, name):
        self.page.get_by_role("button", name=name).click()

    def choose(self, option):
        self.step.locator(".option").nth(option).click()

    def box(self, label):
        return self.stage.get_by_label(f"{label}, typed")

    def type(self, label, value):
        self.box(label).fill(str(value))
        self.box(label).press("Enter")

    def check(self, outcome):
        self.step.locator(".check").click()
        expect(self.step.locator(".result")).to_contain_text(outcome)

    def sees(self, plot):
        for card in plot.cards:
            expect(self.stage.locator(f'.sentence[data-card="{card}"]')).to_be_visible()
        expect(self.stage.locator(f'[data-name="{plot.controls[0]}"]')).to_be_visible()

    def complete(self, lesson):
        """Gets each question wrong and then right, and each task by its own controls."""
        self.open(f"lesson={lesson.slug}")
        for step in lesson.steps:
            expect(self.step.locator("h2").first).to_have_text(step.title)
            for block in step.blocks:
                if isinstance(block, Question):
                    self.choose(block.right - 1)
                    expect(self.step.locator(".wrong .why")).to_be_visible()
                    self.choose(block.right)
                elif isinstance(block, Plot):
                    self.sees(block)
                elif isinstance(block, Task):
                    self.check("Not yet")
                    specs = control_specs(analysis_of(block.plot))
                    for name, value in block.solution.items():
                        self.type(specs[name].label, value)
                    self.check("Solved")
            if step is not lesson.steps[-1]:
                self.press("Next →")
        expect(self.page.locator(".summary")).to_contain_text("Lesson complete")

    def download(self, button, folder):
        with self.page.expect_download() as event:
            self.press(button)
        event.value.save_as(folder / event.value.suggested_filename)
        return folder / event.value.suggested_filename

    def kept(self):
        return json.loads(self.page.evaluate("localStorage['gibbs-lab-progress'] ?? 'null'"))


@pytest.fixture
def student(page, server):
    return Student(page, server.url)


def test_a_student_completes_every_lesson_and_the_hand_in_earns_full_marks(student, tmp_path):
    for lesson in LESSONS.values():
        student.complete(lesson)
    student.open("course")
    expect(student.page.locator(".tally")).to_have_text("15 of 15 complete")
    student.press("Download hand-in")
    expect(student.page.locator(".result")).to_contain_text("Type your name")
    student.page.get_by_label("Your name").fill("Zoë Sample")
    assert student.download("Download hand-in", tmp_path).name == "hand-in-zoë-sample.json"
    [row] = csv.DictReader(io.StringIO(grade(tmp_path, LESSONS).csv().decode("utf-8-sig")))
    assert (row["name"], row["lessons_complete"]) == ("Zoë Sample", "15")
    assert row["points"] == row["out_of"]
    assert (row["predictions_right"], row["loss.meet.attempts"]) == ("0", "2")


def test_the_plot_waits_for_the_prediction_and_the_links_follow_it(student):
    student.open("lesson=units#step-2")
    expect(student.step.locator(".why:visible, .stage")).to_have_count(0)
    student.choose(0)
    expect(student.step.locator(".why:visible")).to_have_count(2)
    student.press("Set “Units: multiply y by” to 10")
    expect(student.stage.locator('.sentence[data-card="update"]')).to_contain_text("the truth, 50")
    expect(student.stage.locator(".explore")).to_have_attribute("href", re.compile("units=10&"))

    student.press("Next →")
    for button in ("Hint", "Another hint", "Another hint", "Show me"):
        student.press(button)
    expect(student.box("Learning rate η")).to_have_value("0.25")
    student.check("Solved")
    assert student.kept()["lessons"]["units"]["tasks"]["restore"]["shown"]
    student.press("Step 6")
    expect(student.page.locator(".summary")).to_have_text("Still open: step 4.")
    explore = student.page.locator(".ending .explore")
    expect(explore).to_have_attribute("href", re.compile("eta=0.25"))
    explore.click()
    expect(student.page.get_by_label("Learning rate η, typed")).to_have_value("0.25")
    assert parse_qs(urlsplit(student.page.url).query)["data_units"] == ["2"]


def test_progress_outlives_the_server_and_travels_in_a_file(
    page, new_page, start_server, complaints, tmp_path
):
    server = start_server("--lessons", SAMPLES / "teacher")
    student = Student(page, server.url).open("lesson=spread")
    student.choose(0)
    student.type("Sample size n", 200)
    student.check("Solved")
    student.press("Next →")
    server.stop()
    student.choose(0)
    expect(page.locator(".summary")).to_contain_text("Lesson complete")
    with page.expect_navigation():
        server.start()
    expect(student.step.locator("li.right.chosen")).to_be_visible()
    student.press("← Back")
    expect(student.box("Sample size n")).to_have_value("200")
    expect(student.step.locator(".result")).to_contain_text("Solved")
    complaints[:] = [line for line in complaints if "net::ERR" not in line]

    saved = student.open("course").download("Save to a file", tmp_path)
    elsewhere = Student(new_page(), server.url).open("course")
    elsewhere.page.on("dialog", lambda dialog: dialog.accept())
    tally, result = elsewhere.page.locator(".tally"), elsewhere.page.locator(".result")
    for file in (saved, SAMPLES / "hand-in-v1.json"):
        elsewhere.page.locator(".file").set_input_files(file)
        expect(result).to_have_text(f"Loaded {file.name}.")
        expect(tally).to_have_text("1 of 16 complete")
    elsewhere.page.locator(".file").set_input_files(SAMPLES / "teacher" / "01-spread.md")
    expect(result).to_contain_text("01-spread.md was not loaded. It is not JSON")
    assert elsewhere.kept()["name"] == "Sample Student"
    elsewhere.press("Reset")
    expect(tally).to_have_text("0 of 16 complete")


def test_a_presenter_steps_by_arrow_keys_and_reveals_at_will(student):
    page = student.open("lesson=loss&present").page
    page.keyboard.press("ArrowRight")
    expect(student.step.locator("h2")).to_have_text("Two losses")
    student.choose(0)
    expect(student.step.locator(".right, .wrong, .why:visible, .stage")).to_have_count(0)
    page.keyboard.press("ArrowDown")
    expect(student.step.locator("li.right")).to_contain_text("smaller")
    student.sees(LESSONS["loss"].named(Plot)["waits"])
    page.keyboard.press("ArrowDown")
    expect(student.stage.get_by_role("combobox")).to_have_value("check")
    assert student.step.evaluate("(step) => parseFloat(getComputedStyle(step).fontSize)") >= 20
    page.keyboard.press("ArrowRight")
    slider = student.stage.get_by_role("slider")
    slider.press("ArrowRight")
    expect(student.box("Quantile τ")).to_have_value("0.55")
    slider.press("PageDown")
    expect(student.box("Quantile τ")).to_have_value("0.7")
    page.keyboard.press("PageUp")
    expect(student.step.locator("h2").first).to_have_text("Two losses")
    assert student.kept() is None


def test_a_phone_reads_a_lesson_and_looks_up_a_term(new_page, server):
    student = Student(new_page(390, 844), server.url).open("lesson=posterior")
    page = student.page
    student.step.get_by_role("link", name="learning rate").click()
    expect(page.get_by_role("dialog")).to_contain_text("multiplies the total loss")
    page.keyboard.press("Escape")
    for number in range(1, len(LESSONS["posterior"].steps) + 1):
        student.press(f"Step {number}")
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
    student.open("glossary#truth")
    expect(page.locator(".sought")).to_be_in_viewport()
    student.open("lesson=nonsense")
    expect(page.get_by_role("alert").first).to_contain_text("There is no lesson “nonsense”")
