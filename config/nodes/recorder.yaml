/**:
  ros__parameters:
    # Every take and run is recorded with its tracks. This adds the camera's pictures, which show whoever
    # is at the table, and a sign on the tablet that says so. They take about 1 GB a minute at 720p.
    video: false
