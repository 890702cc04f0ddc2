debian ffmpeg socat pulseaudio pulseaudio-utils python3-rosmaster python3-rospy python3-genpy python3-genmsg \
  python3-numpy python3-std-msgs python3-sensor-msgs python3-geometry-msgs ros-std-msgs ros-geometry-msgs
# The camera and microphone are tested with the newest ffmpeg as well as Debian's.
export NEWEST_FFMPEG="$tools/ffmpeg/bin/ffmpeg"
[ -x "$NEWEST_FFMPEG" ] || micromamba create -y -q -p "$tools/ffmpeg" -c conda-forge --override-channels ffmpeg >/dev/null
