/** The fixed rows that a plain SELECT reads. */
@NullMarked
package io.sluice.engine.snapshot;

import org.jspecify.annotations.NullMarked;
