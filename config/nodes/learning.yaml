/**:
  ros__parameters:
    # The task file, and the folder of skills, takes and visits. The launch files set both.
    task: ""
    skills: ""
    # How a new skill is learned: ours, or paper for the method as published. A visit has its own setting.
    method: ours
    # Seconds from Record to the first frame of a take, for the teacher to get into position.
    countdown: 3.0
