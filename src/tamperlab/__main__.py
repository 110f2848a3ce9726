from tamperlab.cli import main

main()
