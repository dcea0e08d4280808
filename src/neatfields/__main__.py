from neatfields.cli.app import main

main()
