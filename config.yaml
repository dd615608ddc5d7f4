# Every setting with its default. Change one here, or with `--config key=value`.

# A sample sheet, an ADNI download, a BIDS folder, or `demo` for a small simulated cohort.
input: demo
output: results
# `paper` selects what Liu et al. 2021 used: field_strength 1.5 and pet_reference none.
preset: null

# --- Who is in the cohort (docs/inputs.md) ---

# ADNI tables (such as Key_MRI, Study_Entry, DXSUM) that lie outside the input folder.
tables: []
# A file of subjects to leave out, as the cohort page writes it.
exclusions: null
# Keep only these; an empty list keeps all. For example [1.5], [ADNI1], [LMCI], ["381"].
field_strength: []
phase: []
mci_subtype: []
exclude_sites: []
# Which visit's T1 to take: earliest or latest.
visit: earliest
# Take ADNI's `Scaled_2` product before `Scaled`.
prefer_scaled_2: false
# The longest gap between a T1 and its FDG-PET.
pet_window_days: 90
# One ADNI processing level for every PET: auto, 8mm, 6mm, standardized, averaged, dynamic, raw.
pet_level: auto
# Axis codes, such as LAS, for scans whose header gives no usable orientation. Never guessed.
t1_orientation: null
pet_orientation: null

# --- Imaging (docs/imaging.md) ---

# fast, or ants for antspyx's SyN.
registration: fast
# affine or rigid.
pet_alignment: affine
# The SUVR reference: pons, cerebellum, brain or none.
pet_reference: pons
# cpu, or cuda to run the torch stages on a GPU, which is untested.
device: cpu
# Your own atlas, all three or none: a brain-only T1, its labels, and a table of roi, name, hemisphere.
atlas_template: null
atlas_labels: null
atlas_regions: null

# --- Diagnosis (docs/method.md) ---

methods: [aemvc, aemvc-plus, majority, availability, mri-only, impute-logistic]
# Regions kept per view by the chi-square ranking.
n_features: 40
# Fewer folds are used where a class is small.
folds: 10
repeats: 5
seed: 0
# The share of PET rows to hide, beyond those that are truly missing.
missing_rate: 0
# How rivals that need complete data fill a missing row: random (as the paper) or mean.
fill: random
# Label shuffles for a permutation test; 0 runs none.
permutations: 0
# Regress these out inside each fold, for example [age, sex].
adjust: []
# Remove each batch's shift and scale inside each fold, over site or field_strength.
harmonize: null
# stratified, or site to leave one site out at a time.
validation: stratified
# Repeats of the cross-validation in the `paper` target.
paper_repeats: 30
