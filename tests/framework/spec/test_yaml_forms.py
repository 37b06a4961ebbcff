import pytest

START = "design: {name: gaussian, d: 5, alpha: 3}\nloss: logistic\n"


@pytest.mark.parametrize("title", ['"My study', "'It''s mine", '"Ends in \\"'])
def test_an_open_quote_is_an_error_with_its_line(ermine, title):
    message = ermine.refuses(START + f"title: {title}\npenalty: ridge\n")
    assert "spec.yaml:3:8" in message and "never closed" in message


def test_a_question_mark_inside_brackets_is_named(ermine):
    assert "question mark" in ermine.refuses("design: {name: file, target: smoker?}\nloss: square\n")


def test_merge_keys_and_yes(ermine):
    spec = START + "title: 'Zoë''s'\npenalty: {<<: {name: ridge, lambda: 1}, lambda: 0.5}\nintercept: yes\n"
    saved = (ermine.run(spec, "steps=fit").folder / "spec.yaml").read_text()
    assert "{name: ridge, lambda: 0.5}" in saved and "intercept: true" in saved
