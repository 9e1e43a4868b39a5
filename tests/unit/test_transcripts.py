"""Which answer belongs to a prompt."""

import pytest

from ansible_collections.nexus.fleet.plugins.plugin_utils.agents.transcripts import AGENT, USER, Transcript, Utterance

TURNS = {"go": "went", "go on": "went on", "read @a\n--- Content ---\nb": "read"}


@pytest.mark.parametrize(
    ("prompt", "answer"), [("go", "went"), (" go\non", "went on"), ("read @a", "read"), ("never arrived", None)]
)
def test_a_prompt_has_its_own_answer_or_none(prompt, answer):
    said = [each for asked, told in TURNS.items() for each in (Utterance(USER, asked), Utterance(AGENT, told))]
    assert Transcript("id", said).up_to_answer_of(prompt).answer == answer
