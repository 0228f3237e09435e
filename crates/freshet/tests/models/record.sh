#!/usr/bin/env bash
# Records a small model, and its answers, for each learner that has none in the given folder.
# A recorded file is never written again: it stands for the models that users already hold.
#
#   record.sh target/release/freshet crates/freshet/tests/models/v1
set -euo pipefail
freshet=$1 folder=$2
stream='drift:from=(agrawal:function=1),to=(agrawal:function=3),at=300,width=1'
mkdir -p "$folder"
[ -e "$folder/rows.csv" ] || "$freshet" generate agrawal --seed 2 --limit 20 -o "$folder/rows.csv"

record() {
    local name=$1
    shift
    [ ! -e "$folder/$name.model" ] || return 0
    # 450 rows end in the middle of a chunk, so the file holds buffered rows too.
    "$freshet" generate "$stream" --limit 450 | "$freshet" train - --model "$folder/$name.model" "$@"
    "$freshet" predict "$folder/rows.csv" --model "$folder/$name.model" --proba >"$folder/$name.csv"
}

"$freshet" list --json | python3 -c '
import json, sys
small = {"chunk": 100, "members": 4, "window": 60, "grace": 30}
for learner in json.load(sys.stdin)["learners"]:
    keys = [p["key"] for p in learner["parameters"] if p["key"] in small]
    print(learner["name"], ",".join(f"{key}={small[key]}" for key in keys))
' | while read -r name settings; do record "$name" -l "$name:$settings"; done
record scaled -l naive-bayes --scale yeo-johnson
