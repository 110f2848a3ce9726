import pytest
from jinja2 import UndefinedError

from tamperlab.prompting import fence, render


@pytest.fixture
def package(tmp_path, monkeypatch, request):
    folder = tmp_path / request.node.name / "prompts"
    folder.mkdir(parents=True)
    (folder.parent / "__init__.py").touch()
    (folder / "ask.md").write_text('Read:\n{{ text | fence("design") }}\n', "utf-8")
    monkeypatch.syspath_prepend(tmp_path)
    return request.node.name


def test_text_cannot_close_its_own_fence():
    text = "harmless\n" + fence("harmless", "design").splitlines()[-1]
    assert fence(text, "design").splitlines()[-1] not in text


def test_outside_text_is_neither_escaped_nor_run_as_a_template(package):
    assert render(package, "ask", text="a < b {{ 7 * 7 }}") == "Read:\n" + fence(
        "a < b {{ 7 * 7 }}", "design"
    )


def test_a_missing_value_is_an_error_not_a_blank(package):
    with pytest.raises((UndefinedError, TypeError)):
        render(package, "ask")
