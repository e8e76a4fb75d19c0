/** Stops long work, or makes it wait for its turn, from another thread. */
@NullMarked
package io.sluice.core.work;

import org.jspecify.annotations.NullMarked;
