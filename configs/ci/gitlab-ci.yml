# Gates a merge request to a kernel tree. Include it from .gitlab-ci.yml, and write the git URL of patchbench below.
.patchbench:
  image: debian:12
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"

# It fails only if the run broke.
patchbench run is whole:
  extends: .patchbench
  timeout: 2h
  variables:
    # A project's variable would be empty in the pipeline of a fork.
    PATCHBENCH_REPOSITORY: https://example.org/patchbench.git
    PATCHBENCH_CACHE: $CI_PROJECT_DIR/.patchbench-cache
  cache:
    key: patchbench
    paths:
      - .patchbench-cache
      - patchbench-results/results.db
    when: always
  script:
    - apt-get update && apt-get install -y --no-install-recommends ca-certificates git
    - git config --global --add safe.directory '*'
    - git clone --depth 1 "$PATCHBENCH_REPOSITORY" /tmp/patchbench
    # In a merged-results pipeline HEAD is a merge with the target branch, so that is the base.
    - base=${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}
    - git fetch --depth 1 origin "$base"
    - git diff --binary "$base" HEAD >/tmp/change.patch
    - status=0
    - /tmp/patchbench/configs/ci/gate.sh /tmp/change.patch --kernel ".@$base" || status=$?
    - echo "PATCHBENCH_STATUS=$status" >patchbench.env
    - /tmp/patchbench/build/patchbench clean --max-size 8G
    - case $status in 0 | 1 | 3) ;; *) exit $status ;; esac
  artifacts:
    when: always
    paths:
      - patchbench-results
    reports:
      junit: patchbench-results/gate.xml
      codequality: patchbench-results/gate.gitlab
      dotenv: patchbench.env

.patchbench verdict:
  extends: .patchbench
  needs: [patchbench run is whole]
  variables:
    GIT_STRATEGY: none

patchbench finds no regression:
  extends: .patchbench verdict
  script: test "${PATCHBENCH_STATUS:?}" != 1

patchbench saw every line and decided:
  extends: .patchbench verdict
  script: test "${PATCHBENCH_STATUS:?}" != 3
