// DuckDB's package is CommonJS, and once bundled has named exports only for a static import. This module is what is
// imported late.
export { DuckDBInstance, StatementType } from '@duckdb/node-api';
