"""torchmil's ABMIL, with its default layers, on the folds that milviz's methods get."""

from importlib import import_module
from importlib.util import find_spec

import numpy as np

from milviz import Bags
from milviz.arrays import Floats, Ints
from milviz.bags.scaling import Scaling
from milviz.metrics import area_under_roc

EPOCHS = 20
HAS_TORCHMIL = find_spec("torchmil") is not None


def abmil(bags: Bags, folds: Ints) -> tuple[float, Floats]:
    """Its mean AUC on these folds, and its out-of-fold attention. Adam takes a bag a step."""
    torch, model_of = import_module("torch"), import_module("torchmil.models").ABMIL
    torch.set_num_threads(1)
    torch.manual_seed(0)
    labels, attention, aucs = np.asarray(bags.labels), np.zeros(bags.n_instances), []
    for fold in range(folds.max() + 1):
        train, test = np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
        inputs = [torch.tensor(bag)[None] for bag in Scaling.fit(bags.view(train)).apply(bags)]
        model = model_of((bags.n_features,))
        adam = torch.optim.Adam(model.parameters(), lr=1e-3)
        for at in np.random.default_rng(fold).permuted(np.tile(train, (EPOCHS, 1)), axis=1).flat:
            adam.zero_grad()
            model.criterion(model(inputs[at]), torch.tensor([float(labels[at])])).backward()
            adam.step()
        with torch.no_grad():
            outputs = [model(inputs[at], return_att=True) for at in test]
        for at, (_, weights) in zip(test, outputs, strict=True):
            attention[bags.rows(at)] = weights[0].softmax(0)
        aucs.append(area_under_roc(np.array([float(y) for y, _ in outputs]), labels[test] == 1))
    return float(np.mean(aucs)), attention
