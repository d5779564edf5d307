rosbag2_bagfile_information:
  compression_format: ''
  compression_mode: ''
  custom_data:
    ilbert_version: '1'
  duration:
    nanoseconds: 5831332864
  files:
  - duration:
      nanoseconds: 5831332864
    message_count: 7
    path: run_v1.mcap
    starting_time:
      nanoseconds_since_epoch: 1798727810735089664
  message_count: 7
  relative_file_paths:
  - run_v1.mcap
  ros_distro: rosbags
  starting_time:
    nanoseconds_since_epoch: 1798727810735089664
  storage_identifier: mcap
  topics_with_message_count:
  - message_count: 1
    topic_metadata:
      name: /ilbert/skill
      offered_qos_profiles:
      - avoid_ros_namespace_conventions: false
        deadline:
          nsec: 0
          sec: 0
        depth: 1
        durability: transient_local
        history: keep_last
        lifespan:
          nsec: 0
          sec: 0
        liveliness: automatic
        liveliness_lease_duration:
          nsec: 0
          sec: 0
        reliability: reliable
      serialization_format: cdr
      type: ilbert_msgs/msg/Skill
      type_description_hash: 
        RIHS01_5d98ae10d0736a7262fc854675dbc57f22055d764a1f60125b54201e5bc8c25e
  - message_count: 1
    topic_metadata:
      name: /ilbert/task
      offered_qos_profiles:
      - avoid_ros_namespace_conventions: false
        deadline:
          nsec: 0
          sec: 0
        depth: 1
        durability: transient_local
        history: keep_last
        lifespan:
          nsec: 0
          sec: 0
        liveliness: automatic
        liveliness_lease_duration:
          nsec: 0
          sec: 0
        reliability: reliable
      serialization_format: cdr
      type: std_msgs/msg/String
      type_description_hash: 
        RIHS01_df668c740482bbd48fb39d76a70dfd4bd59db1288021743503259e948f6b1a18
  - message_count: 1
    topic_metadata:
      name: /ilbert/run
      offered_qos_profiles:
      - avoid_ros_namespace_conventions: false
        deadline:
          nsec: 0
          sec: 0
        depth: 1
        durability: transient_local
        history: keep_last
        lifespan:
          nsec: 0
          sec: 0
        liveliness: automatic
        liveliness_lease_duration:
          nsec: 0
          sec: 0
        reliability: reliable
      serialization_format: cdr
      type: ilbert_msgs/msg/RunState
      type_description_hash: 
        RIHS01_5fec40c98923e23bb55be52aab6c582abac4b38a3e38bc2e6bc8225a4ff6ddaf
  - message_count: 1
    topic_metadata:
      name: /ilbert/tracks
      offered_qos_profiles: []
      serialization_format: cdr
      type: ilbert_msgs/msg/Tracks
      type_description_hash: 
        RIHS01_b851eb9aa9af4003d5b47b8d3861dbe494cadaf2ebf63307ec793cb755f39255
  - message_count: 1
    topic_metadata:
      name: /ilbert/arm/command
      offered_qos_profiles: []
      serialization_format: cdr
      type: ilbert_msgs/msg/ArmCommand
      type_description_hash: 
        RIHS01_786a29d96bc6be8f3eb3c0bcddb3c6fa7a17862253503aa9ba8c3ad3cef3df1a
  - message_count: 1
    topic_metadata:
      name: /ilbert/selector/selection
      offered_qos_profiles: []
      serialization_format: cdr
      type: ilbert_msgs/msg/Selection
      type_description_hash: 
        RIHS01_608d398b1378efc5a136cf0b4956a71011df9bc92fa5f3b37e11c32c02690bf9
  - message_count: 1
    topic_metadata:
      name: /ilbert/arm/state
      offered_qos_profiles: []
      serialization_format: cdr
      type: ilbert_msgs/msg/ArmState
      type_description_hash: 
        RIHS01_321cbb3c9398629c2f92579a608beb3cf9e13b77eef6b6aad466c2b10bb9dc83
  version: 9
