/** The engine's one way in to sources and formats. */
@NullMarked
package io.sluice.connectors;

import org.jspecify.annotations.NullMarked;
