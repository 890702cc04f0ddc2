"""Counts a recording's messages by topic with the MCAP reader of rosbags, which shares no code with ours."""
import collections
import json
import pathlib
import sys

from rosbags.rosbag2 import storage_mcap

# It is meant for ROS 2, so it must be told that the empty profile will do, and not to look for ROS definitions.
read_string = storage_mcap.read_string


def read_profile(stream):
    storage_mcap.read_string = read_string
    return read_string(stream) or "ros2"


class Reader(storage_mcap.McapReader):
    def read_index(self):
        super().read_index()
        self.schemas = {key: schema._replace(encoding="ros2msg") for key, schema in self.schemas.items()}


storage_mcap.read_string = read_profile
reader = Reader(pathlib.Path(sys.argv[1]))
reader.open()
counts = collections.Counter()
# From time 0 it would pass over the first chunk, which also ends at 0.
for connection, _time, data in reader.messages(reader.connections, start=-1):
    json.loads(data)
    counts[connection.topic] += 1
print(json.dumps(counts))
