/** Stored history and views beside DuckDB: dashboard queries, bytes on disk, and growth. */
@NullMarked
package io.sluice.benchmarks.history;

import org.jspecify.annotations.NullMarked;
