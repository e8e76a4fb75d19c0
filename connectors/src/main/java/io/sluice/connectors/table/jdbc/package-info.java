/** Lookup tables in outside databases, through JDBC. */
@NullMarked
package io.sluice.connectors.table.jdbc;

import org.jspecify.annotations.NullMarked;
