# Clear four items into a box that has a lid.
name: clearing
objects:
  block: {kind: item, marker: 1, size: [0.05, 0.05, 0.05]}
  sponge: {kind: item, marker: 2, size: [0.06, 0.04, 0.05]}
  jar: {kind: item, marker: 3, size: [0.05, 0.05, 0.07]}
  packet: {kind: item, marker: 4, size: [0.055, 0.045, 0.06]}
  box: {kind: container, marker: 5, size: [0.22, 0.22, 0.12]}
  lid: {kind: lid, marker: 6, size: [0.23, 0.23, 0.04]}
