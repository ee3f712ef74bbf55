# Gates a pull request to a kernel tree. Copy it to .github/workflows/, and set the repository
# variable PATCHBENCH_REPOSITORY to the git URL of patchbench.
name: patchbench
on: [pull_request, push]

permissions:
  contents: read

env:
  PATCHBENCH_CACHE: .patchbench-cache
  PATCHBENCH_REPOSITORY: ${{ vars.PATCHBENCH_REPOSITORY }}

jobs:
  # What a pull request saves serves only itself. What the default branch saves serves them all.
  fill-cache:
    if: github.event_name == 'push' && github.ref_name == github.event.repository.default_branch
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 90
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends ca-certificates git zstd
      - uses: actions/checkout@v4
        with:
          path: linux
      - uses: actions/cache@v4
        with:
          path: .patchbench-cache
          key: patchbench-${{ github.sha }}
          restore-keys: patchbench-
      - uses: actions/cache@v4
        with:
          path: patchbench-results/results.db
          key: patchbench_results-${{ github.sha }}
      - name: Build and measure the baseline
        run: |
          git config --global --add safe.directory '*'
          git clone --depth 1 "$PATCHBENCH_REPOSITORY" patchbench
          patchbench/configs/ci/gate.sh baseline --kernel linux@HEAD

  gate:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 90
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
          path: .patchbench-cache
          key: patchbench-${{ github.event.pull_request.base.sha }}
          restore-keys: patchbench-
      - uses: actions/cache/restore@v4
        with:
          path: patchbench-results/results.db
          key: patchbench_results-${{ github.event.pull_request.base.sha }}
      - name: Gate
        run: |
          git config --global --add safe.directory '*'
          git clone --depth 1 "$PATCHBENCH_REPOSITORY" patchbench
          git -C linux diff --binary HEAD^ HEAD >change.patch
          patchbench/configs/ci/gate.sh change.patch --kernel 'linux@HEAD^'
      # A failed gate has built the kernels too.
      - uses: actions/cache/save@v4
        if: always() && steps.cache.outputs.cache-hit != 'true'
        with:
          path: .patchbench-cache
          key: ${{ steps.cache.outputs.cache-primary-key }}
      - if: always()
        run: cat patchbench-results/gate.md >>"$GITHUB_STEP_SUMMARY" || true
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: patchbench-results
          path: patchbench-results
