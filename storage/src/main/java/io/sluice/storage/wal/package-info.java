/** Stored logs: a write-ahead log that all share, and its compaction into segments. */
@NullMarked
package io.sluice.storage.wal;

import org.jspecify.annotations.NullMarked;
