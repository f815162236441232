from askwise.cli.main import main

main()
