"""Prints the count and sums of a Parquet file or a Delta table as JSON. No part of Landfall reads it."""

import json
import os
import sys

from pyarrow import compute, dataset

path = sys.argv[1]
if os.path.isfile(path):
    rows = dataset.dataset(path, format="parquet")
else:
    from deltalake import DeltaTable

    names = ["AWS_ENDPOINT_URL", "AWS_REGION", "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"]
    options = {**{name: os.environ[name] for name in names}, "AWS_ALLOW_HTTP": "true"} if "://" in path else None
    rows = DeltaTable(path, storage_options=options).to_pyarrow_dataset()

table = rows.to_table(columns=[name for name in ("quantity", "amount") if name in rows.schema.names])
sums = {name: compute.sum(table[name]).as_py() for name in table.column_names}
totals = {"rows": table.num_rows, "quantity": int(sums.get("quantity", 0)), "cents": round(sums.get("amount", 0) * 100)}
print(json.dumps(totals), flush=True)
os._exit(0)  # deltalake's threads sometimes abort an orderly exit.
