#!/bin/sh
# The installed program. `exec` leaves nothing between a signal and the pour.
if ! command -v deno >/dev/null; then
  echo "psnn runs on Deno, which is not on the PATH. Install it with: npm install -g deno@2.9.11" >&2
  exit 127
fi
root=$(dirname "$(realpath "$0")")/../..
PSNN_COMMAND=psnn DENO_NO_UPDATE_CHECK=1 exec deno run -A --config "$root/deno.json" "$root/src/cli/main.ts" "$@"
