/** The connections to an outside database and the layout of its tables, for lookups and sinks. */
@NullMarked
package io.sluice.connectors.client.jdbc;

import org.jspecify.annotations.NullMarked;
