"""py_trees_ros, where it is installed, so that its tree watcher and viewer show the running tree."""

from importlib.util import find_spec

from py_trees.behaviours import Running
from py_trees.trees import BehaviourTree
from rclpy.node import Node


def watched_tree(node: Node) -> BehaviourTree | None:
    if find_spec("py_trees_ros") is None:
        return None
    from py_trees_ros.trees import BehaviourTree as WatchedTree

    tree: BehaviourTree = WatchedTree(Running("No skill is picked"))
    tree.setup(node=node)
    return tree
