name: hipify check
description: Reports CUDA and NCCL code that will not port to HIP, as annotations and as SARIF for code scanning.
inputs:
  src:
    description: The folder to check. Its hipify.toml supplies the options.
    default: "."
  baseline:
    description: A baseline file; its findings are not reported.
    default: ""
  fail-on:
    description: The lowest severity that fails the job (error, warning, note or never).
    default: ""
  upload-sarif:
    description: Whether to upload the findings, which needs the `security-events` write permission.
    default: "true"
outputs:
  sarif:
    description: The SARIF file's path.
    value: ${{ steps.check.outputs.sarif }}
runs:
  using: composite
  steps:
    - name: Install hipify
      shell: bash
      run: |
        python3 -m venv "$RUNNER_TEMP/hipify"
        "$RUNNER_TEMP/hipify/bin/pip" install --quiet "$GITHUB_ACTION_PATH"
    - id: check
      name: Check
      shell: bash
      env:
        SRC: ${{ inputs.src }}
        BASELINE: ${{ inputs.baseline }}
        FAIL_ON: ${{ inputs.fail-on }}
      run: |
        check=("$RUNNER_TEMP/hipify/bin/hipify" check ${BASELINE:+"--baseline=$BASELINE"})
        "${check[@]}" --format sarif --fail-on never -- "$SRC" > "$RUNNER_TEMP/hipify.sarif"
        echo "sarif=$RUNNER_TEMP/hipify.sarif" >> "$GITHUB_OUTPUT"
        "${check[@]}" --format github ${FAIL_ON:+"--fail-on=$FAIL_ON"} -- "$SRC"
    - name: Upload the findings
      if: ${{ !cancelled() && inputs.upload-sarif == 'true' && steps.check.outputs.sarif != '' }}
      uses: github/codeql-action/upload-sarif@v4
      with:
        sarif_file: ${{ steps.check.outputs.sarif }}
        category: hipify
