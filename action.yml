name: Playproof audit
description: Fails when a change leaves a game's tests weaker, and marks where.
branding:
  icon: shield
  color: green

inputs:
  since:
    description: Judge what has changed since this branch or commit. Empty judges everything.
    default: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha }}
  directory:
    description: A folder inside the Cargo workspace.
    default: .
  output:
    description: The folder to write the report into.
    default: playproof.out
  shard:
    description: Judge only this part, as K/N counted from 0.
    default: ""
  merge:
    description: Judge nothing, and join the shards' reports in the folders below this one.
    default: ""
  arguments:
    description: More arguments for `cargo playproof audit`, one a line.
    default: ""
  cache:
    description: Whether builds and verdicts are kept between runs.
    default: "true"

outputs:
  report:
    description: The folder that holds index.html, junit.xml, playproof.sarif and the rest.
    value: ${{ inputs.output }}

runs:
  using: composite
  steps:
    - id: keys
      shell: bash
      env:
        VARIANT: ${{ inputs.directory }} ${{ inputs.shard }} ${{ inputs.arguments }}
      run: |
        cd "$GITHUB_ACTION_PATH"
        tools=$(find Cargo.lock mutants/Cargo.toml mutants/src reports/Cargo.toml reports/src -type f \
          | LC_ALL=C sort | xargs cat | git hash-object --stdin)
        echo "tools=$tools" >>"$GITHUB_OUTPUT"
        echo "variant=$(git hash-object --stdin <<<"$VARIANT")" >>"$GITHUB_OUTPUT"

    # Saved apart from the audit, which may fail.
    - id: tools
      uses: actions/cache/restore@v6
      with:
        path: ${{ runner.temp }}/playproof/tools
        key: playproof-tools-${{ runner.os }}-${{ runner.arch }}-${{ steps.keys.outputs.tools }}
    - if: steps.tools.outputs.cache-hit != 'true'
      shell: bash
      run: |
        cargo install --locked --root "$RUNNER_TEMP/playproof/tools" --path "$GITHUB_ACTION_PATH/mutants"
        cargo install --locked --root "$RUNNER_TEMP/playproof/tools" cargo-mutants@27.1.0
    - if: steps.tools.outputs.cache-hit != 'true'
      uses: actions/cache/save@v6
      with:
        path: ${{ runner.temp }}/playproof/tools
        key: ${{ steps.tools.outputs.cache-primary-key }}
    - shell: bash
      run: echo "$RUNNER_TEMP/playproof/tools/bin" >>"$GITHUB_PATH"

    - id: work
      if: inputs.cache == 'true' && inputs.merge == ''
      uses: actions/cache/restore@v6
      with:
        path: ${{ runner.temp }}/playproof/work
        key: playproof-work-${{ runner.os }}-${{ runner.arch }}-${{ steps.keys.outputs.variant }}-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: playproof-work-${{ runner.os }}-${{ runner.arch }}-${{ steps.keys.outputs.variant }}-

    # The inputs go through the environment, so that none is ever read as shell code.
    - shell: bash
      env:
        INPUT_SINCE: ${{ inputs.since }}
        INPUT_DIRECTORY: ${{ inputs.directory }}
        INPUT_OUTPUT: ${{ inputs.output }}
        INPUT_SHARD: ${{ inputs.shard }}
        INPUT_MERGE: ${{ inputs.merge }}
        INPUT_ARGUMENTS: ${{ inputs.arguments }}
      run: |
        if [[ -n $INPUT_MERGE ]]; then
          # A lone artifact is unpacked without a folder of its own.
          shopt -s nullglob
          exec cargo playproof merge --output="$INPUT_OUTPUT" -- "$INPUT_MERGE"/*/report.json "$INPUT_MERGE"/report.jso[n]
        fi
        arguments=(--dir="$INPUT_DIRECTORY" --output="$INPUT_OUTPUT" --work-dir="$RUNNER_TEMP/playproof/work")
        [[ -z $INPUT_SINCE ]] || arguments+=(--since="$INPUT_SINCE")
        [[ -z $INPUT_SHARD ]] || arguments+=(--shard="$INPUT_SHARD")
        while read -r argument; do
          [[ -z $argument ]] || arguments+=("$argument")
        done <<<"$INPUT_ARGUMENTS"
        cargo playproof audit "${arguments[@]}"

    - if: ${{ !cancelled() && steps.work.outcome == 'success' }}
      uses: actions/cache/save@v6
      with:
        path: ${{ runner.temp }}/playproof/work
        key: ${{ steps.work.outputs.cache-primary-key }}
