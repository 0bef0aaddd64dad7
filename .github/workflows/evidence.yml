name: Evidence

on: [push, pull_request]

permissions:
  contents: read

jobs:
  verify:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      - run: pip install -c constraints.txt .
      - name: Verify the committed evidence, and refuse it if stale
        shell: bash
        run: |
          gazeforge verify | tee checks.txt
          ! grep '^stale' checks.txt
      - run: gazeforge report --output site
      - uses: actions/upload-artifact@v7
        with:
          name: site
          path: site
      # The archive holds the corpus's labels, so it is checked here and never uploaded.
      - name: Rebuild the Lund2013 suite, and pack it with its predictions
        run: |
          dvc repro seal
          gazeforge diff HEAD:validation/lund2013-v1 validation/lund2013-v1 --tolerance 0.05
          gazeforge pack validation/lund2013-v1 --output lund2013.zip
          gazeforge verify lund2013.zip --recompute --strict --data external/lund2013
