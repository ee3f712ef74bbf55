# Gates a merge request to a kernel tree. Include it from .gitlab-ci.yml, and set the CI variable
# PATCHBENCH_REPOSITORY to the git URL of patchbench.
patchbench:
  image: debian:12
  timeout: 90m
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    PATCHBENCH_CACHE: $CI_PROJECT_DIR/.patchbench-cache
  cache:
    - key: patchbench
      paths:
        - .patchbench-cache
      when: always
    - key: patchbench-results-$CI_MERGE_REQUEST_DIFF_BASE_SHA
      paths:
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
    - /tmp/patchbench/configs/ci/gate.sh /tmp/change.patch --kernel ".@$base"
  artifacts:
    when: always
    paths:
      - patchbench-results
    reports:
      junit: patchbench-results/gate.xml
