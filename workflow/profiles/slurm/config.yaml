# Slurm. Set AEMVC_ACCOUNT and AEMVC_PARTITION in your shell; see docs/cluster.md.
__use_yte__: true
__definitions__:
  - from os import environ

executor: slurm
slurm-jobname-prefix: aemvc
# Otherwise a shell expands any $ in a subject's id or a path.
slurm-pass-command-as-script: true
# Snakemake evaluates these as Python, hence the repr.
default-resources:
  slurm_account: ?repr(environ.get("AEMVC_ACCOUNT", ""))
  slurm_partition: ?repr(environ.get("AEMVC_PARTITION", ""))

jobs: 100
# Per job, so that a subject's T1 and PET take turns.
cores: 1
retries: 2
latency-wait: 60
