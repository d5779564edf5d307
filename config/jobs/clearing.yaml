# What generated teachers do with ../tasks/clearing.yaml. The robot never reads this file.
steps:
  - {move: block, into: box}
  - {move: sponge, into: box}
  - {move: jar, into: box}
  - {move: packet, into: box}
any_order: true
lids: {lid: box}
close: true
