"""The topics on which video goes from the perception node to the recorder."""

from geometry_msgs.msg import TransformStamped
from sensor_msgs.msg import CameraInfo, CompressedImage

from ilbert_core.ros import topics
from ilbert_perception.bags import video

VIDEO = (
    topics.Topic(video.INFO, CameraInfo, topics.EVENTS),
    topics.Topic(video.DEPTH, CompressedImage, topics.EVENTS),
    topics.Topic(video.COLOUR, CompressedImage, topics.EVENTS),
)
POSE = topics.Topic(video.POSE, TransformStamped, topics.LATCHED)
