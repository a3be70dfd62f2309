"""A quick run of the simulation. `bench/simulation.py` makes the long one."""

import pytest

from tests.simulation.run import Simulation


@pytest.mark.parametrize("seed", [0, 1], ids=["with a chat model", "with none"])
async def test_random_life_leaks_nothing_and_leaves_no_deleted_word(seed, discord, llm, database, environment):
    simulation = Simulation(seed, discord, llm, database)
    environment(**simulation.settings)
    outcome = await simulation.run(operations=400)
    assert outcome.leaks == [] and outcome.left == []
    assert outcome.counts["asked with words shown"] and outcome.counts["deleted words"], "there was something to find"
