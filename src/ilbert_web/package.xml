<?xml version="1.0"?>
<package format="3">
  <name>ilbert_web</name>
  <version>0.1.0</version>
  <description>The tablet page and its rosbridge endpoint.</description>
  <maintainer email="maintainers@ilbert.invalid">The ilbert project</maintainer>
  <license>Apache-2.0</license>

  <build_depend>npm</build_depend>
  <exec_depend>ilbert_core</exec_depend>
  <exec_depend>ilbert_msgs</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>std_msgs</exec_depend>
  <exec_depend>std_srvs</exec_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
