import pytest

from society.model.settings import OPTION, Models
from society.scenario.verifier import verify_log
from tests.standin import StandIn
from tests.support import KEYS, Negotiated


@pytest.fixture
def live(monkeypatch, tmp_path):
    def negotiate(case, script, min_usable=0.5, arm="society", **models):
        with StandIn(script) as server:
            for name, value in server.environment.items():
                monkeypatch.setenv(name, value)
            url, options = (
                f"sqlite:///{tmp_path}/{len(list(tmp_path.iterdir()))}.db",
                {OPTION: {"min_usable": min_usable}},
            )
            models = Models(is_hosted=False, **models)
            run = Negotiated(case, url=url, options=options, arm=arm, brain="qwen", models=models)
        return verify_log(run.log, KEYS.public).procedure, server

    return negotiate
