name: tamperlab review
description: Review what a pull request changes in an experiment, and annotate its lines.
inputs:
  designs:
    description: Plans or project folders, one a line. Each is a review of its own. Patterns such as plans/*.md work.
    required: true
  model:
    description: The model, as PROVIDER:NAME. Give its key in the step's env.
    required: true
  material:
    description: The code and configs that go with each plan, one file or folder a line.
    default: ""
  context:
    description: Files that say what the experiment is for, one a line.
    default: ""
  base:
    description: The git ref to compare with. By default, the pull request's base. With neither, all is reviewed.
    default: ""
  fail-on:
    description: Fail on a new finding this severe or worse (blocking, major or minor). Leave it empty to only annotate.
    default: blocking
  max-cost:
    description: The most dollars that one run may spend.
    default: "5"
  accepted:
    description: The file of accepted findings.
    default: ""
  config:
    description: A settings file. None is read unless named, since a pull request could send the key elsewhere with it.
    default: ""
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.12"
        update-environment: false
    - id: install
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      # Without -I, Python would import modules from the repository that is under review.
      run: |
        "$PYTHON" -I -m venv "$RUNNER_TEMP/tamperlab"
        "$RUNNER_TEMP/tamperlab/bin/pip" install --quiet "$GITHUB_ACTION_PATH"
    # A pull request's cache serves only its own later runs. Other pull requests need none: a design that
    # they leave unchanged is not sent.
    - uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/tamperlab-ledger
        key: tamperlab-${{ github.job }}-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: tamperlab-${{ github.job }}-
    - id: review
      shell: bash
      env:
        DESIGNS: ${{ inputs.designs }}
        MODEL: ${{ inputs.model }}
        MATERIAL: ${{ inputs.material }}
        CONTEXT: ${{ inputs.context }}
        BASE: ${{ inputs.base }}
        FAIL_ON: ${{ inputs.fail-on }}
        MAX_COST: ${{ inputs.max-cost }}
        ACCEPTED: ${{ inputs.accepted }}
        CONFIG: ${{ inputs.config }}
      run: |
        export TAMPERLAB_HOME="$RUNNER_TEMP/tamperlab-ledger"
        result="$RUNNER_TEMP/tamperlab-review.md"
        rm -f "$result"
        words=(--model="$MODEL" --max-cost="$MAX_COST" --config="${CONFIG:-/dev/null}" --format=github --out="$result")
        base="${BASE:-${GITHUB_BASE_REF:+origin/$GITHUB_BASE_REF}}"
        if [ -n "$base" ]; then words+=(--diff="$base"); fi
        if [ -n "$FAIL_ON" ]; then words+=(--fail-on="$FAIL_ON"); fi
        if [ -n "$ACCEPTED" ]; then words+=(--accepted="$ACCEPTED"); fi
        # The lists are split at line ends only, and their patterns expanded.
        IFS=$'\n'
        for path in $MATERIAL; do words+=(--with="$path"); done
        for path in $CONTEXT; do words+=(--context="$path"); done
        words+=(--)
        for path in $DESIGNS; do words+=("$path"); done
        status=0
        "$RUNNER_TEMP/tamperlab/bin/tamperlab" review "${words[@]}" || status=$?
        if [ -f "$result" ]; then cat "$result" >> "$GITHUB_STEP_SUMMARY"; fi
        exit "$status"
    - if: always()
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/tamperlab-ledger
        key: tamperlab-${{ github.job }}-${{ github.run_id }}-${{ github.run_attempt }}
