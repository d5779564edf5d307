/**:
  ros__parameters:
    # Seconds between two updates of the markers for RViz. They are made only while somebody listens.
    marker_period: 0.2
