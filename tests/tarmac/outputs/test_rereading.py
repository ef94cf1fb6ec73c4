from random import Random

import pytest

from tarmac.outputs.spreadsheet import Rereader, to_csv


@pytest.mark.parametrize("seed", range(20))
def test_a_file_that_changes_is_read_back_as_it_was_written(seed):
    random, reader = Random(seed), Rereader()
    pieces = ["a", "é", '"', ",", "\n", "\r", "=", " ", "x'", *["\r\n"] * (seed % 2)]

    def row():
        return ["".join(random.choices(pieces, k=random.randrange(4))) for _ in range(3)]

    rows = [row() for _ in range(8)]
    for _ in range(10):
        rows[random.randrange(len(rows))] = row()
        assert reader.rows(to_csv("abc", rows)) == [list("abc"), *rows]
