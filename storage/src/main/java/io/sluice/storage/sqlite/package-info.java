/** Storage in a data directory, as one SQLite database. */
@NullMarked
package io.sluice.storage.sqlite;

import org.jspecify.annotations.NullMarked;
