from bitextlake.cli import main

main()
