#!/bin/sh
# Three machines with different GPUs share jobs. All three run on this one, in a
# temporary folder, and the GPUs are only labels and numbers: none is needed.
set -eu

dir=$(mktemp -d)
nodes='' workers=''
stop() {
	# Workers go first, so that they can hand back their tokens.
	for pid in $workers $nodes; do
		kill "$pid" 2>/dev/null && wait "$pid" 2>/dev/null || true
	done
	rm -rf "$dir"
}
trap stop EXIT
trap 'exit 130' INT TERM

# retry CMD... runs a command until it succeeds, for a minute at most.
retry() {
	tries=0
	until "$@" >/dev/null 2>&1; do
		[ $((tries += 1)) -lt 600 ] || { tail "$dir"/*.log >&2; exit 1; }
		sleep 0.1
	done
}

# machine NAME MODEL GPUS PRICE ARG... starts a node, and a worker beside it.
machine() {
	name=$1 model=$2 gpus=$3 price=$4
	shift 4
	moot "$@" --data "$dir/$name" --name "$name" --http 127.0.0.1:0 --cluster 127.0.0.1:0 \
		--label "model=$model" --capacity "gpu=$gpus" 2>"$dir/$name.log" >&2 &
	nodes="$nodes $!"
	retry moot whoami --data "$dir/$name" ${token:+--token "$token"}
	token=${token:-$(moot agent create trainer --data "$dir/$name" --json | sed 's/.*"token":"\([^"]*\)".*/\1/')}

	# The worker finds its member by itself. A real job would set CUDA_VISIBLE_DEVICES=$MOOT_RESOURCE_GPU.
	MOOT_TOKEN=$token moot work train --data "$dir/$name" --concurrency "$gpus" --bid "echo \$(($price * MOOT_AMOUNT_GPU))" \
		-- sh -c "sleep 0.3; echo \"ran on $name ($model), GPU \$MOOT_RESOURCE_GPU\"" 2>"$dir/$name-worker.log" &
	workers="$workers $!"
}

token=''
machine ash a100 4 9 node
machine birch l4 2 2 join "$(moot invite --data "$dir/ash" --json | sed 's/.*"invite":"\([^"]*\)".*/\1/')"
machine cedar t4 1 1 join "$(moot invite --data "$dir/ash" --json | sed 's/.*"invite":"\([^"]*\)".*/\1/')"
export MOOT_DATA="$dir/ash"

job() {
	id=$1
	shift
	echo "$id: $(moot task submit train --request-id "$id" --wait=1m "$@" 2>/dev/null)"
}

echo "A label picks the machine:"
job finetune --needs gpu=2,model=a100
job transcribe --needs gpu=1,model=l4
job thumbnails --needs gpu=1,model=t4

echo "Seven jobs at once share whatever is free:"
jobs=''
for n in 1 2 3 4 5 6 7; do
	job "sweep-$n" --needs gpu=1 &
	jobs="$jobs $!"
done
wait $jobs

echo "The cheapest machine that has two GPUs wins:"
job render --needs gpu=2 --bidding 2s

echo "A job that fits nowhere says why:"
moot task submit train --request-id giant --needs gpu=8 2>&1 >/dev/null
