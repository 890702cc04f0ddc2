#!/bin/sh
# The installed program. `exec` leaves nothing between a signal and the pour.
root=$(dirname "$(realpath "$0")")/../..
DENO_NO_UPDATE_CHECK=1 exec deno run -A --config "$root/deno.json" "$root/src/cli/main.ts" "$@"
