# What generated teachers do with ../tasks/stacking.yaml. The robot never reads this file.
steps:
  - {move: medium_block, onto: large_block}
  - {move: small_block, onto: medium_block}
