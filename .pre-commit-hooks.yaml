- id: test-review
  name: gatepost test-review
  description: Refuses a commit that weakens the tests.
  entry: gatepost test-review --base HEAD --check
  language: python
  pass_filenames: false
  always_run: true # a commit that only deletes a test names no file
  stages: [pre-commit]
