import pytest
from playwright.sync_api import expect

from playground.actions.call import Call
from playground.lessons.files import course
from playground.publish.recorded import write_course
from playground.runs.plans import Task
from playground.waiting import wait_for
from tests.browser.driving import Driver

LESSONS = course()[0]


@pytest.mark.parametrize("lesson", LESSONS, ids=lambda lesson: lesson.slug)
def test_a_student_can_go_through_every_card(visit, lesson):
    tab = visit(f"?lesson={lesson.slug}", Driver)  # on the site, that is without the model
    page = tab.page
    expect(page.get_by_role("heading", name=lesson.title)).to_be_visible()
    for index, card in enumerate(lesson.cards):
        if index:
            page.click(".lesson-next")
        expect(page.locator(".lesson-card")).not_to_contain_text("Running the model", timeout=120_000)
        tab.settled()
        assert page.locator(".step-panel .sentence").first.text_content().startswith("Make your prediction") == (
            card.kind == "predict"
        )
        if card.highlight:
            expect(page.locator(f"#{card.highlight}.spotlight")).to_be_in_viewport()
    expect(page.locator(".message")).to_be_hidden()


def test_the_toy_the_glossary_and_the_way_back(visit):
    tab = visit()
    page, opening = tab.page, tab.output
    page.click("role=tab[name='Lessons']")
    page.click("text=From logits to a token")
    expect(page.locator("#charts")).to_contain_text("63.6%")
    assert tab.settled().link().endswith("?lesson=logits")
    page.click(".lesson-card [data-term=logit]")
    expect(page.locator(".glossary .asked")).to_contain_text("The score that the model gives")
    page.keyboard.press("Escape")
    page.fill("#toy input >> nth=4", "3")
    expect(page.locator("#charts")).to_contain_text("39.2%")
    page.reload()
    expect(page.locator("#charts")).to_contain_text("39.2%")
    assert tab.press("role=tab[name='Explore']").output == opening


@pytest.mark.editions("app")
def test_the_course_exports_with_an_index(visit, shelf, tmp_path):
    written = []
    wait_for(write_course(tmp_path, Call(shelf, Task(), print), written.append))
    assert len(written) == len(LESSONS) + 1
    tab = visit(None, offline=True)
    tab.page.goto((tmp_path / "index.html").as_uri())
    tab.page.click("text=Order matters")
    tab.page.click("text=Reveal")
    expect(tab.page.locator("#divergence")).to_contain_text("Order is responsible")
    tab.page.click(".lesson-next")
    expect(tab.page.locator("#charts")).to_contain_text("2 Truncated")
    expect(tab.page.locator(".lesson-fixed")).to_be_visible()
    expect(tab.page.locator(".about")).to_contain_text("window")
    tab.page.click(".lesson-dots button >> nth=-1")
    tab.page.click("text=Next lesson")
    expect(tab.page.get_by_role("heading", name="Too much")).to_be_visible()
