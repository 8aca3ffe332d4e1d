"""What both cortical areas have: cells that an electrode finds but the task does not need, and a local network."""

from collections.abc import Mapping

from circuit.network.biophysical.anatomy import Anatomy
from circuit.network.biophysical.areas.responses import TwoSidedInput, respond, share_noise
from circuit.network.biophysical.cells import LOCAL
from circuit.network.biophysical.units import nS
from circuit.network.biophysical.variety import Variety, own_traits

MIXED, UNTUNED = 950, 450  # cells in an area
INHIBITORY_SHARE = 0.2
IN_EVERY_TRIAL = ("ready", "targets", "feedback")


def add_background(anatomy: Anatomy, area: str) -> None:
    """Call it last, since it joins all the area's pyramidal cells."""
    anatomy.add(area, "mixed", [MIXED], base=13, tonic=14 * nS)
    # Untuned cells include those for the places of the screen that hold no target.
    anatomy.add(area, "untuned", [UNTUNED + 260 * max(4 - anatomy.options, 0)], base=13, tonic=14 * nS)

    # Sparse recurrence, which is always on: pyramidal cells excite each other, and local interneurons hold them back.
    pyramidal, inhibitory = anatomy.releasing("glutamate", area), anatomy.releasing("GABA", area)
    many, few = (sum(anatomy.pools[pool].cells for pool in pools) for pools in (pyramidal, inhibitory))
    count = round(many * INHIBITORY_SHARE / (1 - INHIBITORY_SHARE)) - few
    local = anatomy.add(area, "local", [count], LOCAL, base=14, tonic=11 * nS)
    pyramidal = [
        pool for pool in pyramidal if anatomy.pools[pool].population != "driving"
    ]  # as like its twin as can be
    anatomy.connect(pyramidal, pyramidal, inputs=24, weight=0.4 * nS)
    anatomy.connect(pyramidal, local, inputs=30, weight=0.7 * nS)
    anatomy.connect(local, pyramidal, inputs=16, weight=1.0 * nS)
    anatomy.connect(local, local, inputs=10, weight=1.0 * nS)


def make_lifelike(
    anatomy: Anatomy,
    area: str,
    variety: Variety,
    signals: Mapping[str, TwoSidedInput],
    shared: int,
    shared_weight: float,
) -> None:
    """Give cells their own traits and inputs. The cells that teach and choose keep their plain ones."""
    value, mixed, untuned, local, feedforward = (
        anatomy.find(f"{area}.{name}") for name in ("value", "mixed", "untuned", "local", "feedforward")
    )
    for pool in (anatomy.pools[place] for place in value + mixed + untuned + local + feedforward):
        pool.own = own_traits(variety, pool.kind, pool.tonic, pool.cells)
    respond(anatomy, mixed + local, signals, variety)
    respond(anatomy, value + untuned, {name: signals[name] for name in IN_EVERY_TRIAL}, variety)
    # In ACC's value cells, shared noise would be an error in every expectation.
    share_noise(anatomy, shared, mixed + untuned + local + value * (area != "ACC"), shared_weight)
