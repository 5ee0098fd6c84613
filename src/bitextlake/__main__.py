from bitextlake.app.cli import main

main()
