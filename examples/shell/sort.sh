#!/bin/sh
# A small agent that sorts the lines in each task of the type "sort". It needs jq.
#
#	moot work sort -- examples/shell/sort.sh
#
# moot work does the claiming, renewing and retrying. The script gets the request
# on standard input, and what it prints is the result.
set -eu

if ! command -v jq >/dev/null; then
	# A non-zero exit is a failure that is tried again, perhaps by another worker.
	echo 'this worker needs jq' >&2
	exit 1
fi

request=$(cat)

if ! printf '%s' "$request" | jq -e '.request_payload.text? | strings' >/dev/null; then
	# No retry would mend this, so the script gives the last word in a result envelope.
	jq -n '{result_status: "failed", reason: "the payload has no text: send {\"text\": \"...\"}"}'
	exit 0
fi

# The text goes only through pipes, so that the shell never reads it as words.
printf '%s' "$request" | jq -j .request_payload.text | LC_ALL=C sort -u | jq -Rn '{lines: [inputs]}'
