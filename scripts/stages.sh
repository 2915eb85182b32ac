# shellcheck shell=bash
# Sourced by scripts that run stages of checks and end with the line "N passed, N failed".

passed=0 failed=0 skipped=0 failed_stages=()

# Prints "PASSED FAILED SKIPPED" for a stage's output. The last summary, from pytest or from a
# script like this one, wins over single results from the core's tests or pg_regress.
count_results() {
    awk '
        /^ok |\.\.\. ok /             { count["passed"]++ }
        /^not ok |\.\.\. FAILED/      { count["failed"]++ }
        /^(=+ )?[0-9]+ (passed|failed|skipped|error)/ {
            delete count
            for (i = 1; i < NF; i++)
                if (match($(i + 1), /^(passed|failed|skipped|error)/))
                    count[substr($(i + 1), 1, RLENGTH)] = $i
        }
        END { print count["passed"] + 0, count["failed"] + count["error"], count["skipped"] + 0 }'
}

# stage NAME COMMAND...  A command that reports no results of its own counts as one check.
stage() {
    local name=$1 start=$SECONDS status=0 log good bad left_out
    shift
    log=$(mktemp)
    echo "=== $name"
    (set -o pipefail && "$@" 2>&1 </dev/null | tee "$log") || status=$?
    read -r good bad left_out < <(count_results <"$log")
    rm "$log"
    if ((status != 0 || bad != 0)); then
        failed_stages+=("$name")
        bad=$((bad == 0 ? 1 : bad))
    elif ((good + left_out == 0)); then
        good=1
    fi
    passed=$((passed + good)) failed=$((failed + bad)) skipped=$((skipped + left_out))
    echo "--- $name took $((SECONDS - start)) s"
}

finish() {
    local name summary="$passed passed, $failed failed"
    for name in "${failed_stages[@]}"; do
        echo "FAILED: $name"
    done
    ((skipped == 0)) || summary+=", $skipped skipped"
    echo "$summary"
    ((failed == 0))
}
