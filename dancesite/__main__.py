from dancesite.cli import main

main()
