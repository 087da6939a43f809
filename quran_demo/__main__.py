from quran_demo.cli import main

raise SystemExit(main())
