from ilbert_bringup.cli import main

main()
