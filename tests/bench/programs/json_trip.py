"""JSON round trip: parses a file, writes it again, and counts the orders and the characters."""

import json
import sys
from pathlib import Path

orders = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))
print(len(orders), len(json.dumps(orders, ensure_ascii=False, separators=(",", ":"))))
