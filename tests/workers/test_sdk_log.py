from society.negotiation.procedure import Negotiation
from tests.support import HUB_SMALL, Installation
from tests.workers.harness import here


def test_the_sdks_warnings_reach_a_file_and_not_the_terminal(temporal_address, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(Negotiation, "take", lambda procedure, context: 1 / 0)
    tarmac = Installation(tmp_path / "home", TEMPORAL_ADDRESS=temporal_address)
    assert here(tarmac, "run", HUB_SMALL, "--out", tmp_path / "out") == 1
    assert "Completing activity as failed" in (tarmac.home / "temporal-sdk.log").read_text()
    assert "Completing activity" not in capsys.readouterr().err
