# `ilbert learn --method paper`: the trash task of Scherf et al. 2023. docs/paper-method.md says which
# values are published and which are reconstructed. Lengths are in metres; `hand` is the wrist.

# The classes: nothing, and the paper's eight actions. After a change to them, or to the classifier's
# `window` or `features`, run `ilbert train --method paper`.
classes:
  - idle
  - reach trash    # Move-to-Trash
  - grasp trash    # Grasp-Trash
  - carry trash    # Move-to-Trashcan
  - release trash  # Release-Trash
  - reach lid      # Move-to-Lid
  - grasp lid      # Grasp-Lid
  - carry lid      # Move-to-Drop-Off
  - release lid    # Release-Lid
destinations:
  trash: [in, trashcan]
  lid: [at, drop-off]

rate: 30      # Hz, the paper's camera; every recording is resampled to it
smoothing: 5  # frames in the moving average

segmentation:
  window: 5    # frames either side
  shortest: 8  # frames; a briefer run of one class is flicker
  # `size` is a typical value, and `change` a typical change over half a window. They scale the SVM's input.
  features:
    - {kind: distance, of: [hand, trash], size: 0.2, change: 0.03}
    - {kind: distance, of: [hand, trashcan], size: 0.6, change: 0.06}
    - {kind: distance, of: [trash, trashcan], size: 0.25, change: 0.03}
    - {kind: gap, size: 0.1, change: 0.02}
    - {kind: distance, of: [hand, lid], size: 0.2, change: 0.03}
    - {kind: distance, of: [lid, trash], size: 0.8, change: 0.06}
    - {kind: distance, of: [lid, trashcan], size: 0.2, change: 0.03}
    - {kind: speed, of: [trash], size: 0.2, change: 0.3}

conditions:
  # A value outside `limits` is an outlier. `range` normalises m1 to m3. `across` is horizontal distance.
  features:
    - {kind: across, of: [trash, trashcan], limits: [0, 1.5], range: 0.4}
    - {kind: distance, of: [trash, trashcan], limits: [0, 1.5], range: 0.2}
    - {kind: distance, of: [hand, trash], limits: [0, 1.5], range: 0.3}
    - {kind: across, of: [lid, trashcan], limits: [0, 1.5], range: 0.7}
    - {kind: distance, of: [hand, lid], limits: [0, 1.5], range: 0.3}
    - {kind: gap, limits: [0, 0.2], range: 0.08}
  percentiles: [5, 95]
  change: 0.005  # of a feature's range; a frame that differs by more counts towards m2
  m1_low: 0.33
  m2_low: 0.2
  m2_high: 0.8
  m3_high: 0.2
  last_frames: 3    # of an occurrence, which give its postcondition
  narrowest: 0.015  # any narrower range but the finger gap's is widened to this
