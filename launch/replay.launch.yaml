# A bag through the live nodes, with no robot. `ilbert replay` reads this file too.
launch:
  - arg: {name: bag, description: The bag of a run or of a take.}
  - arg:
      name: task
      default: $(find-pkg-share ilbert_bringup)/config/tasks/trash.yaml
      description: The task file with which it was recorded.
  - arg: {name: skill, default: "", description: A skill folder to try instead of the recorded skill.}
  - arg: {name: video, default: "false", description: Whether to track its video again instead of using its tracks.}
  - arg: {name: calibration, default: $(var bag), description: "The calibration file, if not the bag's /tf_static."}
  - arg: {name: loop, default: "false", description: Whether to begin again at the end.}
  - arg: {name: report, default: "", description: A file to write the report to as JSON.}
  - arg:
      name: params
      default: $(find-pkg-share ilbert_bringup)/config/nodes
      description: The folder of parameter files, one for each node.

  - set_env: {name: ROS_AUTOMATIC_DISCOVERY_RANGE, value: LOCALHOST}
  - set_env: {name: OMP_NUM_THREADS, value: "1"}
  - set_env: {name: OPENBLAS_NUM_THREADS, value: "1"}

  # A namespace of its own, so that a real arm on the same domain hears none of it.
  - node:
      pkg: ilbert_bt
      exec: executor
      name: executor
      <<: &replay {namespace: /ilbert_replay, output: screen}
      param:
        - from: $(var params)/executor.yaml
        - {name: task, value: $(var task), type: str}
  - node:
      pkg: ilbert_perception
      exec: perception
      name: perception
      if: $(var video)
      <<: *replay
      param:
        - from: $(var params)/perception.yaml
        - {name: task, value: $(var task), type: str}
        - {name: calibration, value: $(var calibration), type: str}
        - {name: camera, value: topics, type: str}
        - {name: colour_topic, value: bag/colour, type: str}
        - {name: depth_topic, value: bag/depth, type: str}
        - {name: info_topic, value: bag/camera_info, type: str}
  - node:
      pkg: ilbert_bringup
      exec: player
      name: player
      <<: *replay
      param:
        - {name: bag, value: $(var bag), type: str}
        - {name: skill, value: $(var skill), type: str}
        - {name: video, value: $(var video), type: bool}
        - {name: loop, value: $(var loop), type: bool}
        - {name: report, value: $(var report), type: str}
