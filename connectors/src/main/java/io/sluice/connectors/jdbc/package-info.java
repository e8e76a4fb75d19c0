/** Lookup tables and sinks in outside databases, through JDBC. */
@NullMarked
package io.sluice.connectors.jdbc;

import org.jspecify.annotations.NullMarked;
