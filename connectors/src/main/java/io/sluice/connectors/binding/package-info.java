/** The engine's one way in to sources and formats. */
@NullMarked
package io.sluice.connectors.binding;

import org.jspecify.annotations.NullMarked;
