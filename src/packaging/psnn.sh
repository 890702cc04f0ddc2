#!/bin/sh
# The installed program. `exec` leaves nothing between a signal and the pour, and --cached-only keeps it off the network.
root=$(dirname "$(realpath "$0")")/../..
DENO_NO_UPDATE_CHECK=1 exec deno run -A --cached-only --config "$root/deno.json" "$root/src/cli/main.ts" "$@"
