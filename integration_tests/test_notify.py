"""`notify` tells each destination once, on a loopback webhook and mail server."""

import datetime as dt
import json
import re
from unittest import mock

import pytest

from harness import CLOCK, ONCE, Table, declare, inboxes
from tidegauge.alerts import delivery, destinations, messages, news
from tidegauge.gate.incidents import Incident
from tidegauge.gate.notes import Notified
from tidegauge.gate.streaks import Event, Streak
from tidegauge.text.display import markdown_text

pytestmark = pytest.mark.stand_in
once = pytest.mark.only("duckdb", reason=ONCE)
LIVE = "<!channel> <@U1> @here <at>Al</at> [pay](http://evil.example/a) <https://evil.example|x> www.evil.test evil.com <a href=x>"


@pytest.fixture
def hook():
    with inboxes.webhook() as server:
        yield server


def items(count):
    return Table("i integer", range(count))


def volume(name, config=None):
    return declare("volume", name, config, baseline=100)


def test_opened_worsened_reminded_and_ended(project, hook):
    project.load(orders=items(85), other=items(100))
    project.test_sources(
        orders=[volume("orders", {"meta": {"owner": "Ana"}})], other=[volume("other")]
    )

    def told(hours, *select):
        at = CLOCK + dt.timedelta(hours=hours)
        project.dbt("test", *select, at=at, code=None)
        options = ["--remind", "10 hours", "--report-url", "https://reports.example/r.html"]
        project.tidegauge("notify", "--to", hook.url("a"), *options, at=at)
        return [(sent["type"], *sent["message"].splitlines()) for _, sent in hook.take()]

    [opened] = told(0)
    id_ = opened[-1].split()[-1]
    since = "Open since Wed 2024-03-13 12:00 UTC."
    assert opened == (
        "warning",
        "raw.orders: 85 rows, expected 100 (normal: 91 to 109); 15% low.",
        since,
        "Owned by Ana.",
        f"https://reports.example/r.html#{id_}",
        f"To take it: tidegauge ack {id_}",
    )
    assert told(1) == []
    project.load(orders=items(50))
    cause = "raw.orders: 50 rows, expected 100 (normal: 91 to 109); 50% low."
    assert [one[:4] for one in told(2)] == [("failure", cause, "It now fails.", since)]
    assert told(11, "--select", "other") == []  # it did not run, so it has not recovered
    assert [one[:3] for one in told(12)] == [("failure", cause, "It is still open.")]
    project.tidegauge("ack", id_)
    assert told(30) == []
    project.load(orders=items(100))
    assert told(31) == [
        (
            "success",
            f"Ended: {cause}",
            "It was repaired.",
            "It was open since Wed 2024-03-13 12:00 UTC.",
        )
    ]
    assert told(32) == []


@once
def test_tags_route_and_what_was_refused_is_sent_later(project, hook):
    project.load(a=items(200), b=items(200), c=items(200), fine=items(100))
    project.test_sources(
        a=[volume("a", {"meta": {"owner": "@Data Team"}})],
        b=[volume("b", {"tags": ["money"]})],
        c=[volume("c")],
        fine=[volume("fine")],
    )
    project.write("to.txt", f"data-team={hook.url('team')}\nmoney,x={hook.url('money')}\n{hook.url('secret-rest')}\n")  # fmt: skip

    def told(*more, code=0):
        run = project.tidegauge("notify", "--config", "to.txt", *more, at=CLOCK, code=code)
        assert "secret-rest" not in run.stdout + run.stderr
        return run, [(path, sent["message"].split(":")[0]) for path, sent in hook.take()]

    project.dbt("test", at=CLOCK, code=1)
    run, sent = told("--dry-run")
    assert (run.stdout.count("Would send to destination"), sent) == (3, [])
    hook.refusing.add("secret-rest")
    run, sent = told(code=2)
    assert sent == [("money", "raw.b"), ("team", "raw.a")]
    assert run.stderr.startswith("tidegauge: destination 3 (JSON) refused a message")
    hook.refusing.clear()
    project.dbt("test", "--select", "fine", at=CLOCK)
    assert told()[1] == [("secret-rest", "raw.c")]
    assert told()[1] == []
    assert "127.0.0.1" not in str(project.rows("select * from {schema}.tidegauge_notes"))

    project.test_sources(a=[volume("a", {"meta": {"owner": "@Data Team"}})], fine=[volume("fine")])
    project.dbt("test", "--select", "fine", at=CLOCK)
    assert told()[1] == [("money", "Ended"), ("secret-rest", "Ended")]  # their tests are gone

    project.write("to.txt", f"{hook.url('team')}\nnonsense://secret-rest\n")
    assert "has an entry that Apprise cannot use" in told(code=2)[0].stderr
    for wrong in ["--to", "nonsense://secret-rest"], [hook.url("secret-rest")], ["a", hook.url("secret-rest")]:  # fmt: skip
        project.write("to.txt", hook.url("team"))
        told(*wrong, code=2)
    assert "--remind" in told("--remind", "soon", code=2)[0].stderr


@pytest.mark.real_dbt
@once
def test_mail_a_symptom_alone_and_a_store_out_of_reach(project, hook, monkeypatch):
    project.load(orders=items(1))
    project.models(mart="select * from {{ source('raw', 'orders') }}")
    project.test_sources(orders=[volume("orders")])
    project.test_models(mart=[volume("mart_rows")])
    project.dbt("run")
    project.dbt("test", at=CLOCK, code=1)
    with inboxes.mailbox() as box:
        monkeypatch.setenv("TIDEGAUGE_NOTIFY", f"{box.url}, {hook.url('a')}")
        project.tidegauge("notify")
        project.dbt("test", "--select", "mart", at=CLOCK, code=1)
        assert project.tidegauge("notify").stdout.startswith("Nothing new to send")
    [mail] = box
    assert re.fullmatch(r"raw.orders: fail \(tidegauge \w{8}\)", mail["Subject"])
    text = " ".join(mail.get_body(["plain"]).get_content().split())
    assert (
        text.startswith("raw.orders: 1 row, expected 100")
        and "1 more result flagged, on mart." in text
    )
    assert len(hook.take()) == 1

    project.targets(dev={"path": "/no/such/folder/warehouse.duckdb"})
    run = project.tidegauge("notify", "--to", hook.url("a"), code=2)
    assert "what was sent before is unknown" in run.stderr
    assert hook.take()[0][1]["message"].startswith("mart: 1 row")


def letter(url, message):
    [place] = destinations.load([url], None, True)
    many = [f"table_{n}_of_many" for n in range(50)]
    members = [Streak([Event(f"test.shop.{name}", "model.shop.orders", "", "fail", 0, 0, message, [{}])]) for name in many]  # fmt: skip
    incident = Incident(
        "1a2b3c4d", "model.shop.orders", 0, 0, members, owners=[LIVE], exposures=many
    )
    told = Notified(incident.id, place.key)
    return messages.write(news.News(place, incident, news.OPENED, told), None, None)


@once
def test_a_destination_that_drips_holds_up_no_other(hook, monkeypatch):
    monkeypatch.setattr(delivery, "PATIENCE_SECONDS", 2)
    hook.dripping.add("slow")
    slow, quick = letter(hook.url("slow"), "a"), letter(hook.url("quick"), "b")
    quick.news.destination = destinations.Destination("quick", "", None, quick.news.destination.service)  # fmt: skip
    assert delivery.send([slow, quick]) == {"destination 1 (JSON)": "did not answer in 2 seconds"}
    assert (slow.is_sent, quick.is_sent) == (False, True)


@once
@pytest.mark.parametrize(
    "url",
    ["slack://T00000000/B00000000/" + "x" * 24, "workflows://127.0.0.1:1/workflow/signature"],
    ids=["slack", "teams"],
)
def test_payloads_fit_and_hold_nothing_live(url):
    """Nothing is sent: every request ends in a stand-in for the network."""
    one = letter(url, f"orders (shop = {LIVE}): 0 rows. " + "word_and_word " * 5000)
    answer = mock.Mock(status_code=200, content=b"ok", text="ok", headers={})
    with mock.patch("requests.sessions.Session.request", return_value=answer) as request:
        assert delivery.send([one]) == {}
    [call] = request.call_args_list
    texts = []
    json.loads(call.kwargs["data"], object_hook=lambda part: texts.append(part.get("text")))
    text = max(filter(None, texts), key=len)
    assert len(text) <= one.news.destination.service.body_maxlen
    plain = text.replace("\\", "")
    assert plain.startswith("orders (shop = ") and plain.endswith("tidegauge ack 1a2b3c4d")
    assert re.findall(r"(?:<|&lt;)[!@/ah]|@here|\]\(|://|www\.|evil\.(?:com|example)", plain) == []


@once
@pytest.mark.parametrize(
    "text", ["raw.events.price: 5 < 7, over max (3.5).", "Owned by ana@shop.com."]
)
def test_ordinary_text_is_left_alone(text):
    assert messages.as_text(text, is_chat=False) == text


@once
@pytest.mark.parametrize("is_chat", [True, False])
@pytest.mark.parametrize("text", ["e.shop", "a@everyone", "a@everyone.com", "x.de", "@here"])
def test_a_name_is_no_link_or_mention(text, is_chat):
    said = messages.as_text(f"shop = {text}", is_chat)
    assert said.replace(messages.GAP, "") == f"shop = {text}"
    assert not re.search(r"@\w|\w\.\w", said)


@once
def test_chat_links_any_ending_and_markdown_any_issue():
    assert messages.as_text("raw.events #ops") == f"raw{messages.GAP}.events #{messages.GAP}ops"
    said = markdown_text("http://a.example www.a.example #1 o/r#2 GH-3 !4 :smile: at 12:30:05")
    assert said.replace("&#8203;", "^") == "http:^//a.example www^.a.example #^1 o/r#^2 GH-^3 !^4 :^smile: at 12:30:05"  # fmt: skip
