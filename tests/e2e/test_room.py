"""Rooms in a browser: a complete plan, custom steps, host keys, outages and replicas."""

import asyncio
import csv
import io
import json
import secrets
import subprocess
import sys
from collections import Counter

import pytest

from app.classroom.catalog import COURSE
from tests.support import protocol
from tests.support.browser_page import PHONE_VIEWPORT, TOUCH_OPTIONS, BrowserPage
from tests.support.postgres import run_postgres
from tests.support.server import find_free_port, run_process, run_server

from .test_uploads import make_csv_file, upload_file

UNDERFIT_OPTION = "Badly: it is too stiff"
GOOD_FIT_OPTION = "Well"
OVERFIT_OPTION = "Badly: it bends too much"


@pytest.fixture
def join_room(open_page):
    def open_join_page(server, code):
        phone = open_page(f"{server.url}/join?room={code}", PHONE_VIEWPORT, **TOUCH_OPTIONS)
        return phone.wait_for_text("You are")

    return open_join_page


def open_room(open_page, server, plan_index=0):
    host = open_page(f"{server.url}/teach")
    host.page.get_by_role("button", name="Open a room", exact=False).nth(plan_index).click()
    return host.wait_for_text("in room"), host.query["room"]


def reload_page(tab):
    tab.page.reload()
    return tab.wait_until_idle()


def download_results(host, server):
    text = host.open(f"{server.url}/teach").download_file("Results (CSV)").decode()
    return list(csv.DictReader(io.StringIO(text)))


def test_room_completes_a_plan_across_reloads_and_a_restart(open_page, join_room):
    def advance_to_round(round_number):
        host.click("Next").wait_for_query(turn=round_number)
        for tab in (host, *phones):
            tab.wait_for_query(turn=round_number).page.wait_for_selector("svg.marks")
            assert tab.find_layout_defects() == []
        overflow_x, overflow_y = host.get_overflow()
        assert overflow_x == 0 and overflow_y < 8  # Two 150 px panels barely fit below tabs.

    with run_server() as server:
        host, code = open_room(open_page, server)
        phones = [join_room(server, code), join_room(server, code.lower())]
        for phone, choice in zip(phones, (UNDERFIT_OPTION, GOOD_FIT_OPTION), strict=True):
            phone.click(choice).wait_for_text("Your vote is counted")
        phones[0].click(OVERFIT_OPTION).wait_until_idle()
        reload_page(host).wait_for_metric("2 of 2")
        reload_page(phones[1]).wait_for_text("Your vote is counted")
        server.process.kill()

    with run_server(port=server.port) as server:
        late_joiner = open_page(f"{server.url}/join", PHONE_VIEWPORT, **TOUCH_OPTIONS)
        late_joiner.page.get_by_label("The code").fill(f" {code.lower()}")
        phones.append(late_joiner.click("Join").click(GOOD_FIT_OPTION))
        host.wait_for_metric("3 of 3").click("Ask again").wait_for_text("round 2")
        for phone in phones:
            phone.wait_for_text("Vote again").click(OVERFIT_OPTION)
            phone.wait_for_text("Your vote is counted")
        url_editor = phones[2]
        url_editor.open(url_editor.page.url + "&guess=3").wait_for_text("Your vote is counted")
        hidden_strings = "answer is “".encode(), b"Validation error", b"0.644", b"Badly overfitting"
        assert not any(
            text in message for text in hidden_strings for message in url_editor.received_messages
        )
        host.wait_for_metric("3 of 3").click("Reveal").wait_for_text("Round 1: 2 votes (67%)")
        host.wait_for_text("Round 2: 3 votes (100%)").click("Show the figure")
        host.wait_for_metric("0.644")
        reload_page(url_editor.wait_for_metric("0.644")).wait_for_metric("0.644")
        assert all(
            any(text in message for message in url_editor.received_messages)
            for text in hidden_strings[1:]
        )

        for round_number, text in ((3, "that is bias"), (4, "that is variance")):
            advance_to_round(round_number)
            assert len({tuple(phone.metric_values) for phone in phones}) == 3
            for phone in phones:
                phone.click("Send in my curve").wait_for_text("Sent, as")
            host.wait_for_text("3 curves").click("Reveal").wait_for_text(text)
            reload_page(phones[2].wait_for_text("Yours")).wait_for_text("Yours")

        advance_to_round(5)
        advance_to_round(6)
        for index, phone in enumerate(phones):
            for _ in range(2 * index):
                phone.get_slider("Degree").press("ArrowLeft")
            phone.wait_for_query(degree=9 - 2 * index).click("Enter this curve")
            phone.wait_for_text("Sent, as")
        host.wait_for_text("3 entries").wait_for_text("Bright Dolphin").click("Reveal")
        host.wait_for_text("Bright Dolphin led")
        phones[0].wait_for_text("You went from 3rd to 2nd")
        for round_number in range(7, len(COURSE.plans["Overfitting, for beginners"]) + 2):
            advance_to_round(round_number)

        rows = download_results(host, server)
        assert Counter(row["view"] for row in rows) == dict.fromkeys("12346", 3)
        assert [row["vote"] for row in rows[:3]] == [
            OVERFIT_OPTION,
            GOOD_FIT_OPTION,
            GOOD_FIT_OPTION,
        ]
        assert [row["degree"] for row in rows[-3:]] == ["9", "7", "5"]
        host.click("Close…").click(f"Close room {code}").wait_for_text("is closed")
        for tab in (host, *phones):
            tab.wait_for_text("closed").page.goto("about:blank")


def test_submitted_decision_boundaries_are_overlaid(open_page, join_room, server):
    host, code = open_room(open_page, server, plan_index=1)
    phones = [join_room(server, code) for _ in range(3)]
    host.click("Next").wait_for_query(turn=2)
    for phone in phones:
        phone.wait_for_text("Send in my border").wait_until_stable()
        button = phone.get_bounding_box(".st-key-main-action")
        assert button["y"] + button["height"] <= PHONE_VIEWPORT[1]
        phone.click("Send in my border").wait_for_text("Sent, as")
    host.wait_for_text("3 borders").click("Reveal").wait_for_text("differs from the class's vote")
    for tab in (host, phones[0].wait_for_text("Yours")):
        assert tab.find_layout_defects() == []
    assert host.get_overflow() == [0, 0]


def test_participant_on_an_unreliable_connection_is_counted_once_and_resynchronises(
    open_page, join_room, server, slow_proxy
):
    host, code = open_room(open_page, server)
    phone = join_room(slow_proxy, code)
    with slow_proxy.pause_traffic():
        phone.click(UNDERFIT_OPTION).click(GOOD_FIT_OPTION)
    phone.wait_for_text("Your vote is counted")
    slow_proxy.drop_traffic()
    phone.click(OVERFIT_OPTION)
    slow_proxy.restore_traffic()
    phone.wait_until_idle()
    host.wait_for_metric("1 of 1").click("Reveal")
    phone.wait_for_text("and that's right")

    slow_proxy.drop_traffic()
    host.click("Next").wait_for_query(turn=2)
    slow_proxy.restore_traffic()
    phone.wait_for_query(turn=2).click("Send in my curve").wait_for_text("Sent, as")
    host.wait_for_text("1 curve")
    assert [row["vote"] for row in download_results(host, server)] == [OVERFIT_OPTION, ""]


def test_step_change_is_deferred_until_the_drag_ends(open_page, join_room, server):
    host, code = open_room(open_page, server, plan_index=2)
    phone = open_page(f"{server.url}/join?room={code}").wait_for_text("You are").wait_until_ready()
    x, y = phone.get_thumb_center("Degree")
    phone.page.mouse.move(x, y)
    phone.page.mouse.down()
    phone.page.mouse.move(x - 60, y, steps=3)
    other = join_room(server, code)
    host.click("Next").wait_for_query(turn=2)
    other.wait_for_query(turn=2)
    phone.page.wait_for_timeout(1000)
    assert phone.query["turn"] == "1"
    phone.page.mouse.up()
    assert "degree" not in phone.wait_for_query(turn=2).query


def test_host_creates_reorders_saves_and_loads_custom_steps(open_page, join_room, server, tmp_path):
    def open_share_dialog(url, prompt):
        host.open(f"{server.url}/{url}").click("Share").click("To a room", "tab")
        host.page.get_by_label("Your prompt").fill(prompt)
        host.page.keyboard.press("Enter")
        return host.wait_until_idle()

    host, prompt = open_page(server.url), "<b>Why</b> **so** $wild$? :red[x]"
    code = (
        open_share_dialog("polynomial_overfitting?degree=12", prompt)
        .click("Open a room with")
        .wait_for_text("in room")
        .query["room"]
    )
    phone = join_room(server, code)
    assert phone.page.locator("h1").inner_text() == prompt and phone.query["degree"] == "12"

    host.get_slider("Degree").press("ArrowLeft")
    host.wait_for_query(degree=11).click("Send this view")
    phone.wait_for_query(degree=11)
    open_share_dialog("bias_and_variance", "Second").click("Keep it")
    host.wait_for_text("It is step 2").click("Send to room")
    phone.wait_for_text("Second")

    host.wait_for_text("in room").open(f"{server.url}/teach").page.get_by_text("Its plan").click()
    host.click("Down").wait_for_text("1. Bias and variance. Second")
    (plan_path := tmp_path / "plan.json").write_bytes(host.download_file("Save the plan"))
    assert [step["prompt"] for step in json.loads(plan_path.read_bytes())["steps"]] == [
        "Second",
        prompt,
    ]

    second_host = open_page(f"{server.url}/teach")
    second_host.page.get_by_text("from a saved plan").click()
    second_host.page.locator("input[type=file]").first.set_input_files(plan_path)
    assert second_host.wait_for_text("in room").wait_for_text("Second").query["room"] != code


def test_second_host_requires_the_host_key(open_page, join_room, server):
    host, code = open_room(open_page, server)
    projector_url, other = host.page.url, join_room(server, code)
    other.open(projector_url).wait_for_text("Only the host")
    host.open(f"{server.url}/teach").page.get_by_text("Host it from another").click()
    field = host.page.get_by_label("Host key").first
    # Streamlit renders a text input empty, and sets its value asynchronously.
    key = host.page.wait_for_function("e => e.value", arg=field.element_handle()).json_value()
    other.open(f"{server.url}/join?host={code}")
    for entered_key, expected_text in (
        ("BBBBB", "not this room's host key"),
        (key.lower(), "in room"),
    ):
        other.page.get_by_label("Host key").first.fill(entered_key)
        other.click("Take up the room").wait_for_text(expected_text)
    host.click("Present").wait_for_text("in room")
    other.click("Next")
    host.wait_for_query(turn=2)
    for text in (host.page.content(), *host.request_urls, *other.request_urls, other.page.url):
        assert key[:11].lower() not in text.lower()
    other.open(f"{server.url}/join?room=AAAAA").wait_for_text("There is no room with that code")


def test_room_on_two_replicas_survives_a_database_outage(open_page, join_room, monkeypatch):
    async def cast_vote(server, secret, choice):
        async with protocol.connect_client(server, "", secret) as student:
            await student.navigate_to(f"join?room={code}")
            await student.press_button(choice)

    async def cast_all_votes(servers, choice):
        await asyncio.gather(
            *(cast_vote(servers[n % 2], s, choice) for n, s in enumerate(student_secrets))
        )

    with run_postgres() as database:
        monkeypatch.setenv("OVERFIT_LAB_DATABASE", database.url)
        with run_server() as first_server, run_server() as second_server:
            host, code = open_room(open_page, first_server)
            student_secrets = [secrets.token_hex(16) for _ in range(30)]
            phone = join_room(second_server, code)
            protocol.run_in_thread(cast_all_votes([first_server, second_server], GOOD_FIT_OPTION))
            protocol.run_in_thread(cast_all_votes([second_server, first_server], OVERFIT_OPTION))
            host.wait_for_metric("30 of 31")

            database.stop()
            for tab in (host, phone):
                tab.wait_for_text("The room can't be reached")
            tab = open_page(f"{second_server.url}/polynomial_overfitting?degree=9")
            tab.wait_for_metric("0.644")
            phone.click(UNDERFIT_OPTION).wait_until_idle()
            assert not phone.page.get_by_text("Your vote is counted").count()

            database.start()
            phone.page.get_by_test_id("stAlert").wait_for(state="detached")
            phone.click(UNDERFIT_OPTION).wait_for_text("Your vote is counted")
            host.wait_for_metric("31 of 31").click("Reveal").wait_for_text("30 votes (97%)")
            phone.wait_for_metric("0.644")
            assert Counter(row["vote"] for row in download_results(host, first_server)) == {
                OVERFIT_OPTION: 30,
                UNDERFIT_OPTION: 1,
            }


def test_embedded_figure_works_in_a_cross_site_iframe(open_page, server, tmp_path):
    def open_embedding_page(html):
        # Browsers treat localhost and 127.0.0.1 as different sites.
        (tmp_path / "index.html").write_text(html)
        tab.page.goto(site.url.replace("127.0.0.1", "localhost"))
        return tab.page.frame_locator("iframe")

    tab = open_page(f"{server.url}/polynomial_overfitting?degree=3").click("Share")
    embed_html = tab.click("In a course site", "tab").page.get_by_text("<iframe").inner_text()
    port = find_free_port()
    file_server_command = [sys.executable, "-m", "http.server", "-b", "127.0.0.1", str(port)]
    with run_process(file_server_command, port, cwd=tmp_path, stderr=subprocess.DEVNULL) as site:
        frame = open_embedding_page(embed_html)
        frame.get_by_role("slider", name="Degree").press("ArrowRight")
        frame.get_by_text("Degree 4").first.wait_for()
        assert not frame.get_by_role("navigation").count()

        frame = open_embedding_page(
            f'<iframe src="{server.url}/your_data?table=upload" width=900 height=700>'
        )
        with tab.page.context.expect_page() as popup_info:
            frame.get_by_role("link", name="in its own tab").click()
        popup = BrowserPage(popup_info.value).wait_for_text("Your table")
        upload_file(popup, make_csv_file("x")).wait_for_text("Predicting y from x")
