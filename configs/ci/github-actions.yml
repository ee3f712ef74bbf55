# Gates a pull request to a kernel tree. Copy it to .github/workflows/, and set the repository
# variable PATCHBENCH_REPOSITORY to the git URL of patchbench.
name: patchbench
on: pull_request

permissions:
  contents: read

jobs:
  gate:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 90
    # Each job gates its own share of the cells.
    strategy:
      fail-fast: false
      matrix:
        device: [null_blk, nvme-tcp]
    env:
      PATCHBENCH_CACHE: .patchbench-cache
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
      - name: Gate
        env:
          PATCHBENCH_REPOSITORY: ${{ vars.PATCHBENCH_REPOSITORY }}
        run: |
          git config --global --add safe.directory '*'
          git clone --depth 1 "$PATCHBENCH_REPOSITORY" patchbench
          git -C linux diff --binary HEAD^ HEAD >change.patch
          patchbench/configs/ci/gate.sh change.patch --kernel 'linux@HEAD^' --cell device.type=${{ matrix.device }}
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
          name: patchbench-results-${{ matrix.device }}
          path: patchbench-results
