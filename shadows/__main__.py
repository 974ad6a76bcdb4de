from shadows.cli import main

main()
