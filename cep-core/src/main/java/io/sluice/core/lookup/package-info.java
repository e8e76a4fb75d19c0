/** The join of a stream with a table outside the engine. */
@NullMarked
package io.sluice.core.lookup;

import org.jspecify.annotations.NullMarked;
