- id: cordon-check
  name: cordon check
  description: Fail a commit that changes locked lines or drops a lock. Needs cordon on PATH.
  entry: cordon check --staged
  language: system
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
