from ensemblr.cli.app import main

main()
