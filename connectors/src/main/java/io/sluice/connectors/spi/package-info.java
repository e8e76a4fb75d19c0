/** The interfaces through which sources, sinks, tables and formats plug in. Public API. */
@NullMarked
package io.sluice.connectors.spi;

import org.jspecify.annotations.NullMarked;
