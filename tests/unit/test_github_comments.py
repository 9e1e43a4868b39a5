"""An agent's text in a comment, as a CommonMark parser reads it."""

from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from nx.github.comments import code_block

PIECES = ["`", "```", "`" * 150, "~~~", "\n", "\r", "\r\n", "\x0b", "\u2028", " ", "@all", "-->", "</pre>", "\0", "é"]


@settings(derandomize=True, database=None, deadline=None, max_examples=100)
@given(st.lists(st.sampled_from(PIECES), max_size=12), st.sampled_from([1, 1, 1, 20_000]))
def test_it_stays_in_one_code_block_that_github_takes(pieces, times):
    block = code_block(("".join(pieces) * times)[:100_000])
    assert [token.type for token in MarkdownIt().parse(f"{block}\n\nafter")][:2] == ["fence", "paragraph_open"]
    assert len(block.encode()) < 65_000
