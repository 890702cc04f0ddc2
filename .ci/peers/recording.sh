export PSNN_TEST_ROSBAGS_PYTHON="$tools/rosbags/bin/python"
[ -x "$PSNN_TEST_ROSBAGS_PYTHON" ] || micromamba create -y -q -p "$tools/rosbags" -c conda-forge rosbags=0.11.0 >/dev/null
