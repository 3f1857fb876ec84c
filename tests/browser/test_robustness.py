"""Faults, screens and assistive technology."""

import sys

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from playground import Settings, generate
from tests.browser.driving import LAPTOP, PHONE, PROJECTOR
from tests.support import ROOT, Server

LONG_RUN = "?preset=off&chat=0&max_tokens=2&prompt=The history of the world"


def test_a_server_killed_in_mid_run_loses_nothing(visit, model, tmp_path):
    server = Server(tmp_path)
    with server:
        tab = visit(server.url + LONG_RUN)
        tab.type("#max_tokens", 300).page.click("#continue")
        tab.page.wait_for_function("document.querySelectorAll('#text .out').length > 10")
    expect(tab.page.locator(".message")).to_contain_text("connection to the server was lost")
    kept = tab.settled().output
    assert tab.set("top_p", 0.5).page.input_value("#top_p-value") == "1"
    with server:
        assert tab.press("#continue").output.startswith(kept)
        tab.findings()
    assert tab.output == model.vocabulary.text(
        generate(model, "The history of the world", [Settings()], max_tokens=300, chat=False)[0].tokens
    )
    tab.errors[:] = [error for error in tab.errors if "net::ERR" not in error]


def test_a_model_that_will_not_load_leaves_the_run_on_screen(visit, model, tmp_path):
    with Server(tmp_path, [sys.executable, ROOT / "app.py", "--model", model.name, "--model", tmp_path]) as server:
        tab = visit(server.url)
        opening = tab.output
        tab.page.select_option("#model", index=1)
        expect(tab.page.locator(".message")).to_contain_text("could not be loaded")
        assert (tab.output, tab.page.input_value("#model")) == (opening, model.name)
        tab.page.close()  # before its server goes


def test_a_tab_that_cannot_be_opened_loses_neither_document(visit):
    tab = visit("?compare=greedy,ctrl&max_tokens=8")
    compared, explored = tab.outputs, tab.press("[data-lane='1'] [data-do=explore]").outputs
    busy = {"content_type": "application/json", "body": '{"type": "error", "message": "The server is busy."}\n'}
    tab.page.route("**/do/run", lambda route: route.fulfill(**busy))
    tab.press("role=tab[name='Compare']")
    expect(tab.page.locator(".message")).to_contain_text("busy")
    assert (tab.outputs, tab.page.text_content("[aria-selected=true]")) == (explored, "Explore")
    tab.page.unroute("**/do/run")
    assert tab.press("role=tab[name='Compare']").outputs == compared


def test_double_clicks_and_a_tab_that_draws_no_frames(visit):
    tab = visit()
    opening = tab.output
    tab.page.evaluate(
        "() => { window.frames_ = []; window.real = requestAnimationFrame; requestAnimationFrame = (draw) => frames_.push(draw); }"
    )
    tab.page.evaluate("for (const _ of [1, 2]) document.querySelector('#generate').click()")
    tab.page.wait_for_function("document.querySelector('#pp').ariaBusy === 'false'", polling=50)
    tab.page.evaluate("() => { requestAnimationFrame = real; for (const draw of frames_) draw(); }")
    assert (tab.settled().output, tab.step) == (opening, "Step 70 of 70")


@pytest.mark.parametrize("scheme", ["light", "dark"])
@pytest.mark.parametrize("viewport", [LAPTOP, PHONE, PROJECTOR], ids=["laptop", "phone", "projector"])
@pytest.mark.parametrize("address", ["", "?compare=greedy,ctrl,dry&max_tokens=30", "?lesson=logits"])
def test_every_screen_fits_and_passes_axe(visit, address, viewport, scheme):
    tab = visit(address, viewport=viewport, color_scheme=scheme)
    tab.findings()
    if viewport is PROJECTOR:
        tab.press(".projector-toggle")
    assert tab.page.evaluate("document.documentElement.scrollWidth") == viewport["width"]
    assert serious_findings(tab.page) == []


@pytest.mark.parametrize(
    "button", ["#export", "#preset-tools", "#share", "header [data-term]", "role=tab[name='Lessons']"]
)
def test_dialogs_pass_axe(visit, button):
    assert serious_findings(visit().press(button).page) == []


def serious_findings(page):
    violations = Axe().run(page).response["violations"]
    return [
        (found["id"], found["nodes"][0]["html"]) for found in violations if found["impact"] in ("serious", "critical")
    ]


def test_the_keyboard_alone_reaches_a_slider_a_row_and_the_text_form(visit):
    tab = visit()
    page = tab.page

    def tab_to(selector):
        for _ in range(80):
            page.keyboard.press("Tab")
            if page.evaluate("(selector) => document.activeElement.matches(selector)", selector):
                return page.keyboard
        raise AssertionError(f"Tab never reached {selector}")

    tab_to("#frequency_penalty input[type=range]").press("ArrowRight")
    expect(page.locator(".chart-heads")).to_contain_text("frequency 0.71")
    tab_to(".chart-rows button").press("Enter")
    expect(page.locator("#text .given")).to_have_text(" The")
    tab_to(".stage-table summary").press("Enter")
    expect(page.locator(".stage-table tbody tr").first).to_contain_text("␣The49.3%")
