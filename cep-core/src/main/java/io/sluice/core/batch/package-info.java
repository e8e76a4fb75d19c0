/** Columnar batches of events, the only thing that moves between operators. */
@NullMarked
package io.sluice.core.batch;

import org.jspecify.annotations.NullMarked;
