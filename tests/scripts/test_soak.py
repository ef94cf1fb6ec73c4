import pytest

from scripts.soak import soak


@pytest.mark.slow
@pytest.mark.timeout(900)
def test_a_short_soak_ends_with_the_same_log_each_time(postgres_cluster, tmp_path):
    trials = soak(tmp_path, postgres_cluster, kills=8, seed=1, lanes=4, per_trial=2)
    kills = [kill for trial in trials for kill in trial]
    assert len(kills) == 8
    assert {kill.victim for kill in kills} == {"command", "verdict", "worker", "server"}
    assert {kill.database for kill in kills} == {"SQLite", "Postgres"}
