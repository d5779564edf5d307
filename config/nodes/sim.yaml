# The simulated cell and its camera. The simulated arm takes arm.yaml, as the real one does.
/**:
  ros__parameters:
    # Seeds the layout when no scene file is given, and the camera's noise and gaps.
    seed: 0
