string skill
uint32 version
TreeNode[] nodes  # in tick order
