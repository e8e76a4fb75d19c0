/** The types, values and errors that plug-ins share with the engine. Public API. */
@NullMarked
package io.sluice.core.spi;

import org.jspecify.annotations.NullMarked;
