import hashlib

import pytest
import rfc8785
from hypothesis import example, given, settings, strategies as st

from society import Commitment
from society.log.canonical import canonical

LARGEST = 2**53 - 1
values = st.recursive(
    st.none() | st.booleans() | st.integers(-LARGEST, LARGEST) | st.text(),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.text(), inner, max_size=4),
    max_leaves=10,
)


@given(values)
@example({"\U0001f600": 1, "\ufb33": 2})  # Code points and UTF-16 units put these in opposite orders.
@example("".join(map(chr, range(0x100))) + "\u2028")
@settings(derandomize=True, deadline=None, database=None, max_examples=60)
def test_the_form_is_that_of_the_reference_library(value):
    assert canonical(value) == rfc8785.dumps(value)


@pytest.mark.parametrize("value", [1.0, {"a": [0.5]}, LARGEST + 1, -LARGEST - 1, 2**80])
def test_a_number_that_another_reader_might_round_is_refused(value):
    with pytest.raises(ValueError):
        canonical(value)


def test_a_commitment_binds_the_bid_and_the_nonce_but_not_their_spelling():
    sealed = Commitment.seal({"b": 1, "a": 2}, "n")
    assert sealed.digest == hashlib.sha256(b'{"a":2,"b":1}n').hexdigest()
    assert sealed.matches({"a": 2, "b": 1}, "n")
    assert not sealed.matches({"a": 2, "b": 2}, "n")
    assert not sealed.matches({"a": 2, "b": 1}, "m")
