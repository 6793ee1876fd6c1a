import sys

from hipify.cli import main

sys.exit(main())
