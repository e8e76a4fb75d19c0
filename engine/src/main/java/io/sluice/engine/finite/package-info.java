/** Runs plain SELECTs, each on a snapshot of what it reads. */
@NullMarked
package io.sluice.engine.finite;

import org.jspecify.annotations.NullMarked;
