/** The sink that writes to an outside database, through JDBC. */
@NullMarked
package io.sluice.connectors.sink.jdbc;

import org.jspecify.annotations.NullMarked;
