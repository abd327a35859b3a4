"""A study's features, prototypes and encoder as downloads."""

from typing import Any

import streamlit as st

from milviz.evaluation.prototypes import Study
from milviz.ui.export import download_arrays, download_saved, download_table


def study_downloads(study: Study) -> None:
    bags, encoder = study.bags, study.encoder

    def prototypes() -> dict[str, Any]:
        names = bags.feature_names.tolist()
        if len({"prototype", *names}) <= len(names):
            names = [f"{name} ({place})" for place, name in enumerate(names, start=1)]
        numbers = range(1, len(encoder.prototypes_) + 1)
        return {"prototype": numbers, **dict(zip(names, encoder.prototypes_.T, strict=True))}

    def arrays() -> dict[str, Any]:
        return {
            **{"ids": bags.ids, "held_out_ids": bags.ids[study.held_out]},
            **{"features": study.after, "features_before": study.before},
            **{"prototypes": encoder.prototypes_, "trajectory": encoder.trajectory_},
            "costs": encoder.costs_,
        }

    with st.container(horizontal=True, width="content"):
        download_table("Bag features (CSV)", "bag_features", lambda: dict(study.to_frame()))
        download_table("Prototypes (CSV)", "prototypes", prototypes)
        download_arrays("The whole run (NPZ)", "prototype_run", arrays)
        download_saved("Encoder", "encoder.npz", encoder.save)
