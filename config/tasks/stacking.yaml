# Build a tower of three blocks. A block's marker is on its top, so the next block covers it.
name: stacking
objects:
  large_block: {kind: item, marker: 1, size: [0.065, 0.065, 0.05]}
  medium_block: {kind: item, marker: 2, size: [0.055, 0.055, 0.05]}
  small_block: {kind: item, marker: 3, size: [0.045, 0.045, 0.05]}
