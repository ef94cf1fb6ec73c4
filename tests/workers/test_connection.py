"""Temporal's standard settings."""

import asyncio
import ssl
import subprocess

import pytest

from society.runtime.store import Store
from tests.support import HUB_SMALL, Installation
from tests.workers.harness import here
from tests.workers.relay import Relay
from workers.connection import connect_to_own_server, workflow_id


@pytest.fixture
def tarmac(tmp_path, temporal_address):
    return Installation(tmp_path / "home", TEMPORAL_ADDRESS=temporal_address)


@pytest.fixture
def run(tarmac, tmp_path):
    return lambda: here(tarmac, "run", HUB_SMALL, "--run-id", "settings", "--out", tmp_path / "out")


def test_the_namespace_is_the_one_that_is_set(tarmac, run, capsys):
    def temporal(*arguments):
        return subprocess.run(["temporal", *arguments], env=tarmac.environment, capture_output=True, text=True).stdout

    temporal("operator", "namespace", "create", "--namespace", "irops")
    tarmac.environment["TEMPORAL_NAMESPACE"] = "misspelt"
    assert run() == 2
    assert "Namespace misspelt is not found" in capsys.readouterr().err
    tarmac.environment["TEMPORAL_NAMESPACE"] = "irops"
    assert run() == 0
    workflow = workflow_id(Store(f"sqlite:///{tarmac.home}/tarmac.db"), "settings")
    assert "COMPLETED" in temporal("workflow", "describe", "--workflow-id", workflow, "--namespace", "irops")


@pytest.fixture
def secured(temporal_address, tmp_path):
    """The settings for the server behind TLS, which asks for a client's certificate."""

    def certify(name, *options):
        made = ["-keyout", f"{name}.key", "-out", f"{name}.pem", "-subj", f"/CN={name}", "-nodes", "-days", "1"]
        command = ["openssl", "req", "-x509", "-newkey", "rsa:2048", *made, *options]
        subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)

    certify("ca")
    leaf = ["-addext", "basicConstraints=CA:FALSE", "-addext", "subjectAltName=DNS:temporal.test"]
    certify("peer", "-CA", "ca.pem", "-CAkey", "ca.key", *leaf)
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=tmp_path / "ca.pem")
    tls.load_cert_chain(tmp_path / "peer.pem", tmp_path / "peer.key")
    tls.verify_mode = ssl.CERT_REQUIRED
    tls.set_alpn_protocols(["h2"])
    with Relay(*temporal_address.split(":"), tls) as relay:
        yield {
            "TEMPORAL_ADDRESS": f"127.0.0.1:{relay.port}",
            "TEMPORAL_TLS_SERVER_NAME": "temporal.test",
            "TEMPORAL_TLS_SERVER_CA_CERT_PATH": str(tmp_path / "ca.pem"),
            "TEMPORAL_TLS_CLIENT_CERT_PATH": str(tmp_path / "peer.pem"),
            "TEMPORAL_TLS_CLIENT_KEY_PATH": str(tmp_path / "peer.key"),
            "TEMPORAL_API_KEY": "a-secret-token",
        }


def test_a_run_goes_through_mutual_tls_and_only_to_a_trusted_server(tarmac, run, secured, capsys):
    tarmac.environment |= secured | {"TEMPORAL_TLS_SERVER_NAME": "another.test"}
    assert run() == 1
    tarmac.environment |= secured
    assert run() == 0
    assert "a-secret-token" not in "".join(capsys.readouterr())


def test_the_api_key_reaches_the_connection(secured, monkeypatch):
    for name, value in secured.items():
        monkeypatch.setenv(name, value)
    assert asyncio.run(connect_to_own_server()).service_client.config.api_key == "a-secret-token"


def test_an_api_key_is_never_sent_without_tls(tarmac, run):
    tarmac.environment["TEMPORAL_API_KEY"] = "a-secret-token"
    assert run() == 1


def test_a_profile_in_a_file_gives_the_address(tarmac, run, temporal_address, tmp_path):
    (tmp_path / "temporal.toml").write_text(f'[profile.ops]\naddress = "{temporal_address}"\n')
    del tarmac.environment["TEMPORAL_ADDRESS"]
    tarmac.environment |= {"TEMPORAL_CONFIG_FILE": str(tmp_path / "temporal.toml"), "TEMPORAL_PROFILE": "ops"}
    assert run() == 0
    assert not (tarmac.home / "temporal").exists()


@pytest.mark.parametrize("setting", ["TEMPORAL_TLS_SERVER_CA_CERT_PATH", "TEMPORAL_PROFILE"])
def test_a_setting_that_names_nothing_is_bad_input(setting, tarmac, run, capsys):
    tarmac.environment[setting] = "missing"
    assert run() == 2
    assert "Check the TEMPORAL_ settings" in capsys.readouterr().err
