from treegen.cli.app import main

main()
