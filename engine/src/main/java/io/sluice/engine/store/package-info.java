/** The data directory: one SQLite database with the catalog, the journals and the checkpoints. */
@NullMarked
package io.sluice.engine.store;

import org.jspecify.annotations.NullMarked;
