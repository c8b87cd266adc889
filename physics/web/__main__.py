from physics.web.cli import main

main()
