debian ffmpeg
