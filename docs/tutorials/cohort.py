"""
Is it the cells, or the hospital?
=================================

Three hospitals measured their patients' cells, and followed the patients for some years. Do the
cells say who will die sooner? This cohort is simulated, so we can check the answer. Your own opens
with ``milviz.load(path, label="months", event="died")``.
"""

import milviz

cohort = milviz.datasets.make_survival(300, random_state=0)
print(f"{cohort.events.sum()} of {len(cohort)} patients died. The others' times are censored.")

# %%
# Look before you fit
# -------------------
# Each patient is a *bag* of cells, and the label is the time for which they were followed. That
# time is *censored* if they were still alive at its end. We measure how much the cells of every two
# patients differ, and ask which column explains those differences.

matrix = milviz.pairwise(milviz.standardize(cohort))
shares = milviz.associations(matrix, cohort)
milviz.plots.associations_figure(shares)

# %%
# The site explains the most. Each hospital's cells look different:

milviz.plots.instances_figure(cohort, colour_by="site")

# %%
# A trap
# ------
# The hospitals also follow their patients for different times. Here is a control cohort, in which
# the cells have no effect at all. We score it twice: once as if every time were a death, and once
# with censoring and with the site taken out. The method ``summary_ridge`` is a linear model of each
# patient's cells, summarised by their mean and spread.

control = milviz.datasets.make_survival(300, effect=0, random_state=0)
naive = milviz.evaluate(control.replace(events=None), "summary_ridge", repeats=2)
sound = milviz.evaluate(control, "summary_ridge", within="site", repeats=2)
for name, result in (("As exact times, R²", naive), ("With care, C-index", sound)):
    print(f"{name}: {result.score:.2f}. Luck reaches {result.chance_band[1]:.2f}.")

# %%
# R² is the share of the times' variance that is predicted. It is well above luck, because the
# cells reveal the hospital. The C-index is how often, of two patients, the one who died first had
# the higher risk. It rightly finds nothing.

# %%
# Back to our cohort
# ------------------
# An ``Analysis`` keeps our choices together. Each patient's risk comes from a model that has not
# seen that patient.

analysis = milviz.Analysis(
    cohort, "summary_ridge", within="site", columns=["age", "stage"], repeats=2
)
milviz.plots.survival_figure(analysis.evaluate())

# %%
# Patients at high risk die sooner. But a doctor already knows their age and stage. Do the cells
# add anything?

added = analysis.added_value()
print(added.sentence)
milviz.plots.added_value_figure(added)

# %%
# The answer
# ----------
# It is the cells. They predict survival within each hospital, and beyond age and stage, as the
# simulation planted. Here is the methods paragraph. ``analysis.save("study.milviz")`` would keep
# all of this for a colleague.

print(analysis.describe())

# sphinx_gallery_start_ignore
# The manual's build checks each conclusion above.
assert max(shares, key=lambda row: row.share).name == "site"
assert naive.score > naive.chance_band[1]
inside = milviz.evaluate(control.replace(events=None), "summary_ridge", within="site", repeats=2)
assert inside.score < naive.score / 2
assert sound.chance_band[0] < sound.score < sound.chance_band[1]
groups = milviz.risk_groups(analysis.evaluate())
assert groups.log_rank > 0 and groups.p < 0.01
assert analysis.evaluate().interval[0] > 0.5 and added.interval[0] > 0
# sphinx_gallery_end_ignore
