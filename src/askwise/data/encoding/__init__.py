"""From columns of side information to groups of features."""

from askwise.data.encoding.contract import Part
from askwise.data.encoding.whole import Encoding

__all__ = ["Encoding", "Part"]
