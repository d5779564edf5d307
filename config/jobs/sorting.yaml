# What generated teachers do with ../tasks/sorting.yaml. The robot never reads this file.
steps:
  - {move: tin, into: metal_bin}
  - {move: carton, into: paper_bin}
any_order: true
