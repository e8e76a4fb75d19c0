/** The fixed rows that a plain SELECT reads. */
@NullMarked
package io.sluice.gateway.snapshot;

import org.jspecify.annotations.NullMarked;
