from ttswatch.cli import main

raise SystemExit(main())
