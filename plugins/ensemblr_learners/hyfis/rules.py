"""Wang-Mendel rules: from rows to a first fuzzy system, and from a system to words."""

from collections.abc import Sequence

import numpy as np

from ensemblr import Floats
from ensemblr_learners.hyfis.kernels import System

_WORDS = {
    2: ["low", "high"],
    3: ["low", "medium", "high"],
    4: ["very low", "low", "high", "very high"],
    5: ["very low", "low", "medium", "high", "very high"],
    7: ["lowest", "very low", "low", "medium", "high", "very high", "highest"],
}


def wang_mendel(table: Floats, labels: int) -> System:
    """One rule per row of a table on 0…1, target last. Of rules with equal antecedents, the one
    whose row fits its terms best stays."""
    from skfuzzy import gaussmf  # not needed to list the learners

    variables = table.shape[1]
    centres = np.tile(np.linspace(0, 1, labels), (variables, 1))
    widths = np.full_like(centres, 0.35 / (labels - 1))
    terms = np.rint(table * (labels - 1)).astype(np.uint32)  # the nearest term is the strongest
    memberships = gaussmf(table, centres[0][terms], widths[0, 0])
    by_fit = np.argsort(-np.log(memberships).sum(axis=1), kind="stable")
    best = {terms[row, :-1].tobytes(): row for row in by_fit[::-1]}
    kept = sorted(best.values())
    premise, conclusion = memberships[kept, :-1].min(axis=1), memberships[kept, -1]
    zadeh = np.maximum(1 - premise, np.minimum(premise, conclusion))
    return System(centres, widths, terms[kept].T.copy(), zadeh)


def in_words(system: System, centres: Floats, names: Sequence[str]) -> list[str]:
    """Each rule as a sentence, heaviest first. `centres` are in the variables' own units."""
    labels = centres.shape[1]
    words = _WORDS.get(labels, [f"level {term + 1} of {labels}" for term in range(labels)])
    sentences = []
    for rule in np.argsort(-system.weights, kind="stable"):
        *premises, conclusion = (
            f"{name} is {words[term]} (about {centres[variable, term]:.3g})"
            for variable, (name, term) in enumerate(zip(names, system.rules[:, rule], strict=True))
        )
        weight = system.weights[rule]
        sentences.append(f"IF {' AND '.join(premises)} THEN {conclusion} [weight {weight:.2f}]")
    return sentences
