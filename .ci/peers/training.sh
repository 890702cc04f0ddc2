debian g++ make
deno eval 'Deno.exit(+!(await import("./src/training/native.ts")).isNativeTensorflowBuilt())' || deno task native >/dev/null
