notes:
  image: python:3.12
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event" || $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  before_script:
    - python -I -m pip install --quiet git+https://HOST/daimon-ls.git@COMMIT
  script:
    - daimon-ls ci --team git@gitlab.com:acme/team-memory.git --cache .daimon-ls-cache > notes.json
  cache: { key: daimon-ls, paths: [.daimon-ls-cache], when: always }
  artifacts: { reports: { codequality: notes.json }, when: always }
