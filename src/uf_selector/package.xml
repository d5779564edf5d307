<?xml version="1.0"?>
<package format="3">
  <name>uf_selector</name>
  <version>0.1.0</version>
  <description>Behaviour selection by utility functions, and its training.</description>
  <maintainer email="maintainers@ilbert.invalid">The ilbert project</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>ilbert_msgs</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>rcl_interfaces</exec_depend>
  <exec_depend>rclpy</exec_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
