<?xml version="1.0"?>
<package format="3">
  <name>ilbert_perception</name>
  <version>0.1.0</version>
  <description>Cameras and bags to tracks of a hand and of marked objects.</description>
  <maintainer email="maintainers@ilbert.invalid">The ilbert project</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>geometry_msgs</exec_depend>
  <exec_depend>ilbert_core</exec_depend>
  <exec_depend>ilbert_msgs</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-scipy</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>rosidl_parser</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <exec_depend>std_msgs</exec_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
