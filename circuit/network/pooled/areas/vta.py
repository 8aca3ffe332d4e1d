"""VTA: dopamine cells fire for the reward minus the expectation that their inhibitory neighbours carry."""

from circuit.network.pooled.wiring import Wiring


def add_vta(wiring: Wiring, tonic: float, suffix: str = "", cells: int = 360) -> tuple[int, int]:
    """Add the inhibitory and dopamine pools, and return them. The caller gives the first its expectation."""
    (gaba,) = wiring.add("VTA", f"gaba{suffix}", [cells // 2], base=8, span=22, tau=0.01, channel_of="gaba")
    # The tonic rate equals the span, so that the dip for the worst error just reaches silence.
    (dopamine,) = wiring.add("VTA", f"dopamine{suffix}", [cells], base=tonic, span=tonic, channel_of="dopamine")
    wiring.project(wiring.cue("reward"), dopamine, 1)
    wiring.project(gaba, dopamine, -1, gate=wiring.cue("feedback"))
    return gaba, dopamine
