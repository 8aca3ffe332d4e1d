"""Q-learning, its usual variants and the meta-learning model. They read only choices and rewards."""

from collections.abc import Sequence

from circuit.agents.meta_learning import MetaLearner
from circuit.analysis.behaviour.models import Model
from circuit.analysis.behaviour.plan import FitPlan
from circuit.errors import unknown
from circuit.paradigms.bandit.agent import FIRST_VALUE, QLearner

# For each family: its agent, what it holds, and the parameters that each of its variants frees.
FAMILIES: dict[str, tuple[type[QLearner] | type[MetaLearner], dict[str, float], dict[str, list[str]]]] = {
    "q-learning": (
        QLearner,
        {},
        {"two-rates": ["alpha_loss"], "forgetting": ["forgetting"], "stickiness": ["stickiness"], "bias": ["bias"]},
    ),
    "meta-learning": (
        MetaLearner,
        {"q0": FIRST_VALUE},
        {"steps": ["alpha_plus", "alpha_minus"], "forgetting": ["forgetting"]},
    ),
}


def variant(name: str) -> Model | None:
    """The model with a name such as "q-learning+forgetting+bias"."""
    family, *additions = (part.strip() for part in name.split("+"))
    if family not in FAMILIES:
        return None
    agent, held, variants = FAMILIES[family]
    for addition in additions:
        if addition not in variants:
            raise unknown(f"variant of {family}", addition, variants)
    return Model(name, [*agent.fitted, *(each for addition in additions for each in variants[addition])], held, agent)


MODELS = [
    model
    for family, (_, _, variants) in FAMILIES.items()
    for name in (family, *(f"{family}+{each}" for each in variants), "+".join([family, *variants]))
    if (model := variant(name))
]


class BanditFitting(FitPlan):
    def models(self) -> list[Model]:
        return [*self.own_models(MetaLearner, QLearner), *MODELS]

    def named(self, name: str) -> Model | None:
        return variant(name) or super().named(name)

    def remarks(self, model: Model, others: Sequence[str], carried: bool) -> dict[str, str]:
        return {
            "comparison": "Meta-learning is Q-learning whose β follows MV. With “steps”, MV's steps are fitted too. A "
            "changing β can stand in for stickiness or for two learning rates, so it must beat those too."
        }
