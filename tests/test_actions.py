"""`run --actions`: its settings, and its commands, keys, webhooks and MQTT against real receivers."""

import base64
import json
import logging
import subprocess
import sys
import threading
import time
from unittest import mock

import pytest

from gestlet import Event, InputError, MissingExtraError
from gestlet.actions.command import MAX_RUNNING
from gestlet.actions.dispatcher import Dispatcher
from gestlet.actions.message import Message
from gestlet.actions.outbox import CAPACITY, Outbox
from gestlet.actions.settings_file import read_actions
from gestlet.cli.watching import watch
from gestlet.results import Result
from gestlet_demo.commands import SAMPLE
from receivers import HOST, PASSWORD, PATIENCE_S, Broker, http_server, make_certificate, program, running, wait_until
from support import gestlet, refusal

AWKWARD = "é; touch made $(touch made)"
LABELS = ["up", "down", "fist", AWKWARD]
PATIENT = f"max_age_s = {PATIENCE_S}"
EVENTS, AVAILABILITY = "gestlet/hall/event", "gestlet/hall/availability"
DISCOVERY = "homeassistant/event/gestlet_hall/config"


@pytest.fixture(autouse=True)
def surroundings(tmp_path, monkeypatch, caplog):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    monkeypatch.setattr("gestlet.actions.mqtt.ANSWER_WAIT_S", PATIENCE_S)
    caplog.set_level(logging.DEBUG)
    yield
    assert not any(PASSWORD in record.getMessage() for record in caplog.get_records("call"))


@pytest.fixture
def written(tmp_path):
    def write(text, encoding="utf-8"):
        (tmp_path / "actions.toml").write_bytes(text.encode(encoding))
        return tmp_path / "actions.toml"

    return write


@pytest.fixture
def dispatcher(written):
    return lambda text, **options: Dispatcher(read_actions(written(text)), LABELS, ["fist"], **options)


def event(label, score=0.9):
    return Event(label=label, score=score, time_s=1, start_s=0, end_s=1)


def event_types(payloads):
    return [json.loads(payload)["event_type"] for payload in payloads(EVENTS)]


def test_run_sends_the_samples_gestures_to_every_receiver(written, tmp_path, capfd):
    broker = Broker(tmp_path)
    with broker.up(), broker.heard() as payloads, http_server() as server:
        webhook = f'[[webhook]]\nurl = "http://{server.address}/hook"\ngestures = ["up", "circle"]\n{PATIENT}\n'
        command = f'[[command]]\nrun = ["printenv", "GESTLET_LABEL"]\ngestures = ["left"]\n{PATIENT}\n'
        done = gestlet(
            "run", "starter", SAMPLE, "--json", "--actions", written(webhook + command + broker.settings(PATIENT))
        )
        assert (done.returncode, done.stderr) == (0, "")
        wait_until(lambda: payloads(AVAILABILITY)[:2] == ["online", "offline"])
        printed = [json.loads(line)["label"] for line in done.stdout.splitlines()]
        assert event_types(payloads) == printed == ["left", "right", "up", "down", "circle"]
        assert [body["label"] for *_, body in server.requests] == ["up", "circle"]
    wait_until(lambda: "left" in capfd.readouterr().err)  # and so not among the JSON


def test_releases_reach_the_actions_even_at_the_end_of_a_run(monkeypatch):
    fist = event("fist")
    results = [Result(event=fist, scores={}), Result(event=fist, released=fist, scores={})]
    monkeypatch.setattr("gestlet.cli.watching.play_source", lambda *_, **__: ((None, one) for one in results))
    sent = []
    watch(mock.Mock(release=lambda: fist), 0, send=lambda _, released: sent.append(released))
    assert sent == [False, True, False, True]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_is_read_as_windows_saves_it(written, encoding):
    text = '"e\u0301" = ["echo"]\r\nkey = ["echo"]\r\n[mqtt]\r\nhost = "a"\r\npassword = "b"\r\n'
    actions = read_actions(written(text, encoding))
    assert [group[0].gestures for group in actions.values()] == [("é",), ("key",), None]
    assert actions["mqtt"][0].password == "b"
    assert "'b'" not in repr(actions)


BROKER = f'[mqtt]\nhost = "{HOST}"\n'
HOOK = f'[[webhook]]\nurl = "http://{HOST}/"\n'


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('upp = ["echo"]', "no gesture 'upp'.*Did you mean 'up'"),
        ("[[webhok]]", "Did you mean 'webhook'"),
        ("[[webhook]]", "lacks the setting url"),
        (f'password = "{PASSWORD}"', "below a heading"),
        (f'{BROKER}pasword = "{PASSWORD}"', "Did you mean 'password'"),
        (f'{BROKER}up = ["echo"]', "above the first heading"),
        (f"{BROKER}password = {PASSWORD}", "line 3"),
        (f'{BROKER}password = ["{PASSWORD}"]', "must be text"),
        (f'{BROKER}password = "{PASSWORD}"', "no username"),
        (f'{BROKER}username = "me"\npassword_file = "absent"', "absent cannot be read"),
        (f'{BROKER}port = "1883"', "without quotes"),
        (f'{BROKER}name = "living room"', "living_room"),
        (f'{BROKER}discovery_prefix = "#"', "plain topic"),
        (f'{BROKER}ca_file = "a.pem"', "tls = true"),
        (f'{BROKER}tls = true\nca_file = "a.pem"', "PEM"),
        (f'[mqtt]\nhost = "mqtt://me:{PASSWORD}@{HOST}"', "only a name"),
        (f'[[webhook]]\nurl = "file:///{PASSWORD}"', "must look like"),
        (f'[[webhook]]\nurl = "http://me:{PASSWORD}/x@{HOST}"', "Percent-encode"),
        (f'{HOOK}headers = {{ Key = "{PASSWORD}\\n" }}', "one line"),
        (f'{HOOK}when = "release"', '"released" or "both"'),
        (f'{HOOK}when = "released"\ngestures = ["fist", "up"]', "release of 'up'"),
        (f"{HOOK}max_age_s = nan", "number of seconds"),
        (f'up = ["curl -u me:{PASSWORD}"]', "quotes of its own"),
        ('up = ["C:\\Users\\me.exe"]', "single quotes"),
        ('[[key]]\npress = "pagedown"', "Did you mean 'page_down'"),
        ('[[key]]\npress = "control+a"', "Did you mean 'ctrl'"),
        ('[[key]]\npress = "a"', "needs a desktop"),
    ],
)
def test_a_mistake_is_named_at_the_start_without_the_password(dispatcher, text, message):
    with pytest.raises(InputError, match=message) as caught:
        dispatcher(text)
    assert PASSWORD not in str(caught.value)


def test_the_command_refuses_mistakes_before_it_opens_the_source(written):
    start = ["run", "starter", "absent.mp4", "--actions"]
    assert "absent.toml cannot be read" in refusal(*start, "absent.toml")
    assert "Save it as UTF-8" in refusal(*start, written('"é" = ["echo"]', "cp1252"))
    assert "--label leaves out" in refusal(*start, written('up = ["echo"]'), "--label", "down")


def test_a_missing_extra_is_named(dispatcher, monkeypatch):
    monkeypatch.setitem(sys.modules, "paho.mqtt.client", None)
    with pytest.raises(MissingExtraError, match=r"\[mqtt\] extra"):
        dispatcher(BROKER)


def test_a_command_gets_the_event_as_data(dispatcher, tmp_path):
    log = tmp_path / "log"
    log.touch()
    script = 'echo "$GESTLET_LABEL|$GESTLET_SCORE|$GESTLET_RELEASED" >> log'
    with dispatcher(f"[[command]]\nrun = ['sh', '-c', '{script}']\nwhen = 'both'\n{PATIENT}") as actions:
        actions.send(event(AWKWARD))
        actions.send(event("fist", 0.5), True)
    wait_until(lambda: sorted(log.read_text().splitlines()) == ["fist|0.5000|1", f"{AWKWARD}|0.9000|0"])
    assert not (tmp_path / "made").exists()


def test_commands_that_hang_do_not_pile_up_and_a_failure_is_reported(dispatcher, tmp_path, caplog):
    hangs = "[[command]]\ngestures = ['up']\nrun = ['sh', '-c', 'until [ -e stop ]; do sleep 0.5; done']"
    fails = "[[command]]\ngestures = ['down']\nrun = ['false']"
    try:
        with dispatcher(f"{hangs}\n{PATIENT}\n{fails}\n{PATIENT}") as actions:
            for label in ["up"] * (MAX_RUNNING + 1) + ["down"]:
                actions.send(event(label))
            wait_until(lambda: "false ended with code 1" in caplog.text)
        assert f"running {MAX_RUNNING} times already" in caplog.text
    finally:
        (tmp_path / "stop").touch()


def test_a_key_is_pressed_in_a_window(dispatcher, tmp_path, monkeypatch):
    program("xdotool")
    xvfb = [program("Xvfb"), "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", "64x64x24"]
    log = tmp_path / "keys.log"
    with running(xvfb, stdout=subprocess.PIPE, text=True) as screen, log.open("w") as file:
        monkeypatch.setenv("DISPLAY", f":{screen.stdout.readline().strip()}")
        with running([program("xev"), "-geometry", "64x64+0+0"], stdout=file):  # under the pointer, so it has the keys
            wait_until(lambda: "Expose" in log.read_text())
            with dispatcher(f'[[key]]\npress = "Ctrl + page_down"\n{PATIENT}') as actions:
                actions.send(event("up"))
            wait_until(lambda: log.read_text().count("KeyRelease") == 2)
        screen.terminate()  # so that it removes its socket
        screen.wait()
    assert any("state 0x4" in line and "Next" in line for line in log.read_text().splitlines())


def test_wayland_uses_wtype(dispatcher, tmp_path, monkeypatch):
    monkeypatch.setenv("WAYLAND_DISPLAY", "stand-in")
    monkeypatch.setenv("PATH", str(tmp_path))
    text = f'[[key]]\npress = "cmd+left"\n{PATIENT}'
    with pytest.raises(MissingExtraError, match="apt install wtype"):
        dispatcher(text)
    (tmp_path / "wtype").write_text('#!/bin/sh\necho "$@" > typed')
    (tmp_path / "wtype").chmod(0o755)
    with dispatcher(text) as actions:
        actions.send(event("up"))
    assert (tmp_path / "typed").read_text() == "-M logo -k Left\n"


def test_macos_and_windows_use_pynput(dispatcher, monkeypatch):
    keyboard = mock.MagicMock(Key={"ctrl": "CTRL"})
    monkeypatch.setattr("platform.system", lambda: "Windows")
    monkeypatch.setitem(sys.modules, "pynput.keyboard", keyboard)
    with dispatcher(f'[[key]]\npress = "ctrl+t"\n{PATIENT}') as actions:
        actions.send(event("up"))
    keyboard.Controller().pressed.assert_called_once_with("CTRL")
    keyboard.Controller().tap.assert_called_once_with("t")


def test_a_webhook_gets_json_and_its_login(dispatcher):
    with http_server() as server:
        url = f"http://me:{PASSWORD}%2F@{server.address}/hook?a=1"
        with dispatcher(f'[webhook]\nurl = "{url}"\nheaders.X-Key = "k"\nwhen = "released"\n{PATIENT}') as actions:
            actions.send(event("fist"))
            actions.send(event("fist"), True)
    ((path, headers, body),) = server.requests
    assert (path, headers["X-Key"], headers["Content-Type"]) == ("/hook?a=1", "k", "application/json")
    assert base64.b64decode(headers["Authorization"].split()[1]).decode() == f"me:{PASSWORD}/"
    assert body == {"label": "fist", "score": 0.9, "released": True, "unix_time_s": mock.ANY}


@pytest.mark.parametrize("status", [302, 500])
def test_a_webhooks_refusal_is_reported_once(dispatcher, caplog, status):
    with http_server() as server:
        server.status = status
        with dispatcher(f'[webhook]\nurl = "http://{server.address}/{PASSWORD}"\n{PATIENT}') as actions:
            actions.send(event("up"))
            actions.send(event("up"))
    assert len(server.requests) == 2
    assert caplog.text.count(f"status {status}") == 1


def test_a_stuck_webhook_holds_up_neither_the_sender_nor_another_webhook(dispatcher, caplog):
    with http_server() as stuck, http_server() as well:
        stuck.may_answer.clear()
        text = "".join(f'[[webhook]]\nurl = "http://{one.address}"\n{PATIENT}\n' for one in (stuck, well))
        with dispatcher(text) as actions:
            actions.send(event("up"))
            wait_until(lambda: stuck.requests)
            actions.send(event("down"))
            wait_until(lambda: len(well.requests) == 2)
            assert len(stuck.requests) == 1
            stuck.may_answer.set()
    assert len(stuck.requests) == 2 and not caplog.text


def test_an_outbox_drops_the_oldest_and_the_stale(caplog):
    delivered, may_go_on = [], threading.Event()
    receiver = mock.Mock(deliver=lambda message: (delivered.append(message.label), may_go_on.wait()))
    outbox = Outbox("Test")

    def put(label, life_s=3600):
        outbox.put(receiver, Message(label=label, score=1, released=False, expires_s=time.monotonic() + life_s))

    put("first")
    wait_until(lambda: delivered)
    labels = list(map(str, range(1000)))
    for label in labels:
        put(label)
    put("stale", life_s=0)
    may_go_on.set()
    outbox.close(PATIENCE_S)
    assert delivered == ["first", *labels[-(CAPACITY - 1) :]]
    assert "old events were dropped" in caplog.text


def test_a_webhooks_certificate_is_checked(dispatcher, tmp_path, caplog):
    with http_server(make_certificate(tmp_path)) as server:
        for trust, arrived in [("", 0), ('ca_file = "certificate.pem"', 1)]:
            with dispatcher(f'[webhook]\nurl = "https://{server.address}"\n{trust}\n{PATIENT}') as actions:
                actions.send(event("up"))
            assert len(server.requests) == arrived
    assert caplog.text.count("not trusted") == 1


def test_a_brokers_certificate_and_password_are_checked_at_the_start(dispatcher, tmp_path, caplog):
    broker = Broker(tmp_path, make_certificate(tmp_path))
    trusting = 'tls = true\nca_file = "certificate.pem"'
    (tmp_path / "password.txt").write_bytes(f"{PASSWORD}\r\n".encode("utf-8-sig"))
    with broker.up():
        with pytest.raises(InputError, match="not trusted"), dispatcher(broker.settings("tls = true")):
            pass
        with pytest.raises(InputError, match="refused the login"), dispatcher(broker.settings(trusting, "wrong")):
            pass
        with dispatcher(broker.settings(trusting, "password.txt").replace("password =", "password_file =")):
            assert not caplog.text


def test_home_assistant_finds_the_entity_again_after_a_brokers_restart(dispatcher, tmp_path, caplog):
    broker = Broker(tmp_path)
    with dispatcher(broker.settings(f'gestures = ["up", "fist"]\n{PATIENT}')) as actions:
        assert "cannot be reached" in caplog.text  # the broker comes up after Gestlet, as after a power cut
        for starts in (1, 2):
            with broker.up():
                wait_until(lambda starts=starts: caplog.text.count("is connected") == starts)
                with broker.heard() as payloads:
                    wait_until(lambda: payloads(DISCOVERY) and payloads(AVAILABILITY) == ["online"])
                    actions.send(event("down"))
                    actions.send(event("fist"))
                    actions.send(event("fist"), True)
                    wait_until(lambda: event_types(payloads) == ["fist", "fist_released"])
            wait_until(lambda starts=starts: caplog.text.count("was lost") == starts)
    entity = json.loads(payloads(DISCOVERY)[0])
    assert (entity["state_topic"], entity["availability_topic"]) == (EVENTS, AVAILABILITY)
    assert entity["event_types"] == ["up", "fist", "fist_released"]
    assert entity["unique_id"] and entity["device"]["identifiers"]
    assert json.loads(payloads(EVENTS)[1]).items() >= {"label": "fist", "score": 0.9, "released": True}.items()


def test_an_event_from_an_outage_is_not_delivered_late(dispatcher, tmp_path, caplog):
    broker = Broker(tmp_path)
    with dispatcher(broker.settings("max_age_s = 0.05")) as actions:
        actions.send(event("up"))
        wait_until(lambda: "dropped" in caplog.text)
        with broker.up(), broker.heard() as payloads:
            wait_until(lambda: payloads(AVAILABILITY))
            wait_until(lambda: actions.send(event("down")) or payloads(EVENTS))
            assert set(event_types(payloads)) == {"down"}


def test_a_killed_run_becomes_unavailable(written, tmp_path):
    broker = Broker(tmp_path)
    script = (
        "import pathlib, sys\n"
        "from gestlet.actions import dispatcher, settings_file\n"
        "with dispatcher.Dispatcher(settings_file.read_actions(pathlib.Path(sys.argv[1])), ['up'], []): input()"
    )
    words = [sys.executable, "-c", script, written(broker.settings("discovery = false"))]
    with broker.up(), broker.heard() as payloads:
        with running(words, stdin=subprocess.PIPE):
            wait_until(lambda: payloads(AVAILABILITY) == ["online"])
        wait_until(lambda: payloads(AVAILABILITY) == ["online", "offline"])
        assert not payloads(DISCOVERY)
