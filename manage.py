#!/usr/bin/env python
from dancesite.cli import main

if __name__ == "__main__":
    main()
