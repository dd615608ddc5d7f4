# LSF. Set AEMVC_ACCOUNT and AEMVC_PARTITION in your shell; see docs/cluster.md.
__use_yte__: true
__definitions__:
  - from aemvc.cluster import status_command, submit_command

executor: cluster-generic
cluster-generic-submit-cmd: ?submit_command("lsf")
cluster-generic-status-cmd: ?status_command("lsf")
cluster-generic-cancel-cmd: bkill
seconds-between-status-checks: 30

jobs: 100
# Per job, so that a subject's T1 and PET take turns.
cores: 1
retries: 2
latency-wait: 60
