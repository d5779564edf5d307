rosbag2_bagfile_information:
  compression_format: ''
  compression_mode: ''
  custom_data:
    ilbert_version: '1'
  duration:
    nanoseconds: 1404197888
  files:
  - duration:
      nanoseconds: 1404197888
    message_count: 21
    path: bag_v1.mcap
    starting_time:
      nanoseconds_since_epoch: 1798716353570364416
  message_count: 21
  relative_file_paths:
  - bag_v1.mcap
  ros_distro: rosbags
  starting_time:
    nanoseconds_since_epoch: 1798716353570364416
  storage_identifier: mcap
  topics_with_message_count:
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
  - message_count: 20
    topic_metadata:
      name: /ilbert/tracks
      offered_qos_profiles: []
      serialization_format: cdr
      type: ilbert_msgs/msg/Tracks
      type_description_hash: 
        RIHS01_b851eb9aa9af4003d5b47b8d3861dbe494cadaf2ebf63307ec793cb755f39255
  version: 9
