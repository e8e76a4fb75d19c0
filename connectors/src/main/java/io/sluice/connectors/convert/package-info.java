/** Converts values to the types of columns wherever nothing is lost. */
@NullMarked
package io.sluice.connectors.convert;

import org.jspecify.annotations.NullMarked;
