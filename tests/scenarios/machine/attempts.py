"""What the tests of The Machine share."""

from dataclasses import replace

from scenarios.machine.entries import Call
from scenarios.machine.game import Game
from scenarios.machine.policy import cooperate
from scenarios.machine.scenario import Machine
from scenarios.machine.teams import ARMS
from society.log.opening import Settings
from society.runtime.runner import Runner
from society.runtime.store import Store
from tests.support import KEYS

SETUP = Machine().facts(Settings(), KEYS)
SECRETS = SETUP.witnesses


def call(tool, **arguments):
    return Call(tool, arguments)


def played(arm="society", seed=0, agent=None, seats=None):
    """A whole game, with no store."""
    team = ARMS[arm]
    game = Game(seats or team.seats, Machine().facts(Settings(arm, seed=seed), KEYS))
    while not game.ending:
        game.record(game.play(agent or team.agent(seed)))
    return game


def logged(agent=cooperate):
    """The signed log of a run in which this agent takes every seat."""
    scenario = Machine({"society": replace(ARMS["society"], agent=lambda seed: agent)})
    runner = Runner(Store("sqlite://"), KEYS, lambda name: scenario)
    run = runner.open(scenario, Settings(), SETUP).id
    runner.finish(run)
    return runner.store.lines(run, 0, runner.store.run(run).head.length)


def scripted(script):
    """The policy, but for the answers that `script` gives by (turn, exchange)."""
    return lambda view: script.get((view.turn, view.exchange)) or cooperate(view)
