#!/usr/bin/env bash
# Records a small model, and its answers, for each learner that has none in the given folder.
# A recorded file is never written again: it stands for the models that users already hold.
#
#   record.sh target/release/freshet crates/freshet/tests/models/v1
set -euo pipefail
freshet=$1 folder=$2
stream='drift:from=(agrawal:function=1),to=(agrawal:function=3),at=100,width=1'
mkdir -p "$folder"
[ -e "$folder/rows.csv" ] || "$freshet" generate agrawal --seed 2 --limit 20 -o "$folder/rows.csv"

record() {
    local name=$1
    shift
    [ ! -e "$folder/$name.model" ] || return 0
    # 130 rows end in the middle of a chunk, so the file holds buffered rows too.
    "$freshet" generate "$stream" --limit 130 |
        "$freshet" train - --ignore car --ignore zipcode --model "$folder/$name.model" "$@"
    "$freshet" predict "$folder/rows.csv" --model "$folder/$name.model" --proba >"$folder/$name.csv"
}

# Few and small parts, and trees that split early. A tuned preset saves state of its own.
"$freshet" list --json | python3 -c '
import json, sys
small = {"chunk": 40, "members": 4, "stored": 5, "bag": 2, "window": 20, "period": 40, "warmup": 40,
         "grace": 25, "delta": 0.05, "tie": 1, "steady_units": 8, "agile_units": 8,
         "label_sequence": "true"}
for learner in json.load(sys.stdin)["learners"]:
    name, keys = learner["name"], [p["key"] for p in learner["parameters"] if p["key"] in small]
    settings = ",".join(f"{key}={small[key]}" for key in keys)
    print(name, f"{name}:{settings}")
    if any(preset["key"] == "tuned" for preset in learner["presets"]):
        print(f"{name}-tuned", f"{name}:preset=tuned,{settings}")
' | while read -r name learner; do record "$name" -l "$learner"; done
record scaled -l naive-bayes --scale yeo-johnson
record hierarchy -l hier-gnb --target elevel --target class
