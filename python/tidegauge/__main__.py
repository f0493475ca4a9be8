import sys

from tidegauge.cli import main

sys.exit(main())
