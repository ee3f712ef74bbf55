# Gates a pull request to a kernel tree. Copy it to .github/workflows/, and write the git URL of patchbench below.
name: patchbench
on: [pull_request, push]

permissions:
  contents: read

env:
  # A repository variable would be empty for a pull request from a fork.
  PATCHBENCH_REPOSITORY: https://example.org/patchbench.git
  PATCHBENCH_CACHE: .patchbench-cache

jobs:
  # It fails only if the run broke. What a pull request saves serves only itself, so the default branch runs it too.
  measure:
    name: the run is whole
    if: github.event_name == 'pull_request' || github.ref_name == github.event.repository.default_branch
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 120
    outputs:
      status: ${{ steps.gate.outputs.status }}
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends ca-certificates git zstd
      # A pull request is checked out as a merge, whose first parent is the base.
      - uses: actions/checkout@v4
        with:
          path: linux
          fetch-depth: 2
      - uses: actions/cache/restore@v4
        id: cache
        with:
          path: |
            .patchbench-cache
            patchbench-results/results.db
          key: patchbench-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: patchbench-
      - name: Gate
        id: gate
        run: |
          git config --global --add safe.directory '*'
          git clone --depth 1 "$PATCHBENCH_REPOSITORY" patchbench
          git -C linux diff --binary HEAD^ HEAD >change.patch
          status=0
          patchbench/configs/ci/gate.sh change.patch --kernel 'linux@HEAD^' || status=$?
          echo "status=$status" >>"$GITHUB_OUTPUT"
          cat patchbench-results/gate.github || true
          cat patchbench-results/gate.md >>"$GITHUB_STEP_SUMMARY" || true
          patchbench/build/patchbench clean --max-size 8G
          case $status in 0 | 1 | 3) ;; *) exit $status ;; esac
      # A broken run may have built kernels too.
      - uses: actions/cache/save@v4
        if: always()
        with:
          path: |
            .patchbench-cache
            patchbench-results/results.db
          key: ${{ steps.cache.outputs.cache-primary-key }}
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: patchbench-results
          path: patchbench-results

  regression:
    name: no regression
    needs: measure
    runs-on: ubuntu-latest
    steps:
      - run: test "${{ needs.measure.outputs.status }}" != 1

  conclusive:
    name: every changed line ran, and every figure is decided
    needs: measure
    runs-on: ubuntu-latest
    steps:
      - run: test "${{ needs.measure.outputs.status }}" != 3
