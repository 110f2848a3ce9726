import json
from pathlib import Path

import pytest

from tamperlab.models.request import TooLong
from tests.support import protocols
from tests.support.asking import ask_all, ask_one, question

FOLDER = Path("out/files/judge")
REQUESTS = [question("files:judge", text, label=f"item {text}") for text in "abc"]


def waiting(name="requests"):
    return [json.loads(line) for line in (FOLDER / f"{name}.jsonl").read_bytes().splitlines()]


def reply_line(request, status=200, body=None):
    answer = protocols.Answer(f"α\u2028{request['body']['messages'][0]['content']}")
    response = {"status_code": status, "body": body or protocols.chat(answer, "judge")}
    return json.dumps(
        {"custom_id": request["custom_id"], "response": response, "error": None}, ensure_ascii=False
    )


def test_requests_go_out_as_openai_batch_input_without_their_labels():
    _, spending = ask_all(REQUESTS[:1], effort="high", max_tokens=9)
    body = {
        "model": "judge",
        "messages": [{"role": "user", "content": "a"}],
        "max_completion_tokens": 9,
        "reasoning_effort": "high",
    }
    key = waiting("manifest")[0]["custom_id"]
    assert waiting() == [{"custom_id": key, "method": "POST", "url": "/v1/chat/completions", "body": body}]
    assert waiting("manifest") == [{"custom_id": key, "purpose": "test", "sample": 0, "label": "item a"}]
    assert (spending.state, "requests.jsonl" in spending.notes[0]) == ("waiting", True)


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n\r\n")])
def test_replies_are_matched_by_id_and_outlive_their_file(encoding, newline):
    ask_all(REQUESTS)
    file = FOLDER / "replies-1.jsonl"
    file.write_bytes(newline.join(map(reply_line, reversed(waiting()))).encode(encoding))
    replies, spending = ask_all(REQUESTS)
    assert [reply.text for reply in replies] == ["α\u2028a", "α\u2028b", "α\u2028c"]
    assert (spending.state, spending.bought, spending.unpriced) == ("done", 3, 3)
    assert list(FOLDER.iterdir()) == [file]
    file.unlink()
    assert ask_all(REQUESTS)[0] == replies


def test_half_a_record_is_asked_for_again_and_the_whole_ones_are_kept(caplog):
    ask_all(REQUESTS)
    before = waiting()
    text = "\n".join(map(reply_line, before)).encode()
    (FOLDER / "replies.jsonl").write_bytes(text[: text.rindex("α".encode()) + 1])
    assert ask_all(REQUESTS)[1].bought == 2
    assert waiting() == before[2:]
    assert "replies.jsonl, line 3" in caplog.text


def test_an_error_is_asked_for_again_and_a_later_reply_replaces_it():
    ask_all(REQUESTS[:1])
    (request,) = waiting()
    (FOLDER / "replies-1.jsonl").write_text(
        reply_line(request, 500, {"error": "out of memory"}), encoding="utf-8"
    )
    assert "out of memory" in ask_all(REQUESTS[:1])[1].notes[0]
    assert waiting() == [request]
    (FOLDER / "replies-2.jsonl").write_text(reply_line(request), encoding="utf-8")
    assert ask_one(REQUESTS[0]).status == "complete"


def test_a_request_too_long_for_the_server_does_not_wait_for_ever():
    ask_all(REQUESTS[:1])
    line = reply_line(waiting()[0], 400, {"error": {"message": "The maximum context length is 4 tokens."}})
    (FOLDER / "replies.jsonl").write_text(line, encoding="utf-8")
    assert isinstance(ask_one(REQUESTS[0]), TooLong)


def test_replies_to_other_settings_are_pointed_out_and_not_used():
    ask_all(REQUESTS)
    (FOLDER / "replies.jsonl").write_text("\n".join(map(reply_line, waiting())), encoding="utf-8")
    _, spending = ask_all(REQUESTS, temperature=1)
    assert (spending.bought, "3 replies match no request" in spending.notes[0]) == (0, True)


def test_a_dry_run_writes_nothing():
    assert ask_all(REQUESTS, dry_run=True)[1].estimate.calls == 3
    assert not Path("out").exists()


def test_every_name_gets_its_own_folder_inside_the_output():
    ask_all([question(f"files:{name}") for name in ("org/model", "org-model", "..", "../../x")])
    assert len(list(Path("out/files").glob("*/requests.jsonl"))) == 4


@pytest.mark.parametrize(
    ("choice", "state"),
    [
        ({"message": {"content": "A"}, "finish_reason": "STOP"}, "done"),
        ({"message": {"content": ""}, "finish_reason": "stop"}, "done"),
        ({"message": {"text": "A"}, "finish_reason": "stop"}, "waiting"),
        ({"message": {"content": "A"}}, "done"),
        ({"message": {"content": ""}}, "waiting"),
    ],
)
def test_a_reply_of_the_wrong_shape_is_never_stored_as_an_empty_one(choice, state):
    ask_all(REQUESTS[:1])
    (FOLDER / "replies.jsonl").write_text(
        reply_line(waiting()[0], "200", {"choices": [choice]}), encoding="utf-8"
    )
    assert ask_all(REQUESTS[:1])[1].state == state
