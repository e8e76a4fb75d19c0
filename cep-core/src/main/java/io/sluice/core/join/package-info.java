/** Joins of two streams, indexed by key. */
@NullMarked
package io.sluice.core.join;

import org.jspecify.annotations.NullMarked;
