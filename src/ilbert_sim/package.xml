<?xml version="1.0"?>
<package format="3">
  <name>ilbert_sim</name>
  <version>0.1.0</version>
  <description>The simulated cell: arm, camera, disturbances and generated teachers.</description>
  <maintainer email="maintainers@ilbert.invalid">The ilbert project</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>ilbert_core</exec_depend>
  <exec_depend>ilbert_franka</exec_depend>
  <exec_depend>ilbert_msgs</exec_depend>
  <exec_depend>ilbert_perception</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>std_msgs</exec_depend>
  <exec_depend>std_srvs</exec_depend>
  <exec_depend>uf_selector</exec_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
