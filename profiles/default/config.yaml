# Snakemake reads this by itself, because it lies beside the Snakefile.

# One subject's crash does not stop the others.
keep-going: true
# After a kill, the same command carries on. The results folder has a lock that cannot go stale.
rerun-incomplete: true
nolock: true
# The results record what they answer, so Snakemake need not compare params, code or input lists.
rerun-triggers: [mtime]
scheduler: greedy
quiet: [rules, host]
show-failed-logs: true

# On a cluster, one submission takes a subject through all these rules. A local run ignores this.
groups:
  simulate_person: subject
  intake_t1: subject
  strip_skull_and_correct_acpc: subject
  correct_bias: subject
  register_segment_and_label: subject
  intake_pet: subject
  align_and_measure_pet: subject
  summarise_subject: subject
