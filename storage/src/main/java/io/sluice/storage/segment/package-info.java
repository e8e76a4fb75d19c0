/** Immutable rows in Parquet files, with statistics, read a page of a column at a time. */
@NullMarked
package io.sluice.storage.segment;

import org.jspecify.annotations.NullMarked;
