# Sort two items into two bins.
name: sorting
objects:
  tin: {kind: item, marker: 1, size: [0.05, 0.05, 0.08]}
  carton: {kind: item, marker: 2, size: [0.05, 0.04, 0.10]}
  metal_bin: {kind: container, marker: 3, size: [0.18, 0.18, 0.12]}
  paper_bin: {kind: container, marker: 4, size: [0.18, 0.18, 0.12]}
