from copy import deepcopy

import pytest

from gateways.errors import DawnpatrolError
from gateways.message import Message, as_message, edit_keeping_positions, quoting, with_output

AWKWARD = ["private", "private: more", "private It said: more", ": private", "private)"]


@pytest.mark.parametrize("outside", AWKWARD)
def test_own_words_are_whole_and_a_quotation_is_left_out_whatever_it_holds(outside):
    error = DawnpatrolError("Held: git failed", "Run again.", quote=outside)
    assert (str(error), error.message.own_words) == (f"Held: git failed: {outside}. Run again.", "Held: git failed: …")
    said = with_output("Held: it failed.", outside)
    assert said == f"Held: it failed. It said: {outside}"
    assert (said.own_words, said.without_output, said.without_output.own_words) == ("Held: it failed.",) * 3


def test_a_pushed_state_keeps_a_quotation_but_not_the_output_in_it():
    message = quoting("Finding 7", with_output("The agent failed.", "private"))
    assert (message.without_output, message.own_words) == ("Finding 7: The agent failed.", "Finding 7: …")


@pytest.mark.parametrize(
    ("text", "own_words", "pushed"),
    [
        ("All is well.", "All is well.", "All is well."),
        ("Gave up (setup: private)", "Gave up (setup: …)", "Gave up (setup: private)"),
        (f"{with_output('It failed.', 'a: private')}", "It failed.", "It failed."),
    ],
)
def test_undeclared_text_is_cut_as_the_release_cut_it(text, own_words, pushed):
    assert (as_message(text).own_words, as_message(text).without_output) == (own_words, pushed)
    assert (Message("Note: ") + text).own_words == f"Note: {own_words}"
    assert DawnpatrolError("It broke", text).message.own_words == f"It broke. {own_words}"


def test_nothing_that_follows_a_quotation_is_shown():
    assert (quoting("It failed", "private") + Message(" Run again.")).own_words == "It failed: …"


@pytest.mark.parametrize(
    ("edit", "own_words"),
    [
        (lambda text: " ".join(text.split()), "Held: a secret: …"),
        (lambda text: text.replace("secret", "*"), "Held:     a *: …"),
        (lambda text: text.replace("secret: private", "masked"), "Held:     a : …"),
        (lambda text: text[:5], "Held:"),
    ],
)
def test_an_edit_never_moves_quoted_text_into_own_words(edit, own_words):
    message = quoting("Held:     a secret", "private")
    assert (edit_keeping_positions(message, edit), edit_keeping_positions(message, edit).own_words) == (
        edit(str(message)),
        own_words,
    )


def test_a_copy_keeps_the_positions():
    assert deepcopy(with_output("Held: it failed.", "private")).without_output == "Held: it failed."
